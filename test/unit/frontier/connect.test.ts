import { expect } from 'vitest';
import { connectRedis, RedisUnreachable } from '../../../libs/frontier/index.ts';
import { startProxy } from '../../support/cluster.ts';
import { test } from '../../support/world.ts';

// Callers that attach to a private Redis as it ends try again on this class alone.
test('a Redis that goes away at any step of connecting is unreachable', async ({ world }) => {
  const proxy = await startProxy(await world.redis());
  world.cleanups.push(proxy.close);
  for (let answered = 0; ; answered++) {
    let requests = 0;
    proxy.onRequest = () => (requests++ < answered ? undefined : 'cut');
    const result = await connectRedis(proxy.url).catch((error) => error);
    if (result instanceof Error) {
      expect(result).toBeInstanceOf(RedisUnreachable);
      continue;
    }
    result.disconnect();
    expect(answered).toBeGreaterThan(1);
    return;
  }
});
