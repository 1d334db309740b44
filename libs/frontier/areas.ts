// What the seeds cover. lua/parts/areas.lua adds to it.
import { NAMED_AREAS } from './keys.ts';
import type { Scripts } from './scripts.ts';

/** Those of these areas that one partition has in the scope. */
export async function areasInScope(scripts: Scripts, areas: readonly string[]): Promise<string[]> {
  const { scope } = scripts.keys;
  const [isNamed, named] = await scripts.ask((redis) =>
    Promise.all([redis.smismember(scope, [...areas]), redis.scard(scope)]),
  );
  const { found: marked = [] } =
    named < NAMED_AREAS ? {} : await scripts.run<{ found?: string[] }>('met', { items: areas, areAreas: true });
  return [...new Set([...areas.filter((_, at) => isNamed[at]), ...marked])];
}
