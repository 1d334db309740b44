import { messageOf } from '../../libs/base/index.ts';
import { standInForCoordinators } from '../../libs/control/coordinator/index.ts';
import { connectRedis } from '../../libs/frontier/index.ts';
import type { ConsoleSetup } from './setup.ts';

/** Keeps the continuous crawls on a shared Redis going, such as those that the console started, until the signal fires. */
export async function keepRecrawlsGoing({ machine, log }: ConsoleSetup, signal: AbortSignal): Promise<void> {
  if (!machine.redis) return;
  try {
    const redis = await connectRedis(machine.redis, { outlastsOutages: true });
    await standInForCoordinators({ redis, data: machine.data, log, signal }, process.env).finally(() =>
      redis.disconnect(),
    );
  } catch (error) {
    log.error(`The console cannot stand in for coordinators. ${messageOf(error)}`);
  }
}
