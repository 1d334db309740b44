import { once } from 'node:events';
import { jsonLine } from '../../../libs/base/index.ts';
import { storedOptions } from '../../../libs/config/index.ts';
import { serveReplay } from '../../../libs/export/replay/index.ts';
import { openFolder } from '../../../libs/storage/index.ts';
import type { CommandAction } from '../command.ts';
import type { REPLAY_OPTIONS } from '../command-options.ts';
import { print } from '../output.ts';

export const replay: CommandAction<typeof REPLAY_OPTIONS> = async ({ args: [name], flags, options, machine, log }) => {
  const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  const folder = await openFolder(machine.data, name, machine.store);
  const ports = flags.port === undefined ? [options.port, 0] : [options.port];
  const onError = (error: unknown): void => log.error({ err: error }, 'A request failed.');
  const { url, close } = await serveReplay(folder, ports, { at: options.at, onError });
  if (!(await storedOptions(folder))?.assets) {
    log.warn(`${folder.name} was crawled without --assets, so its pages may lack their images, styles and scripts.`);
  }
  await print(machine.json ? jsonLine({ url }) : `${folder.name} is at ${url} until Ctrl-C.\n`);
  await stopped;
  await close();
  return undefined;
};
