// Lists what a release makes public. release.ts says how to run it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { test } from '../support/world.ts';
import { fixtureOf, useRelease } from './release.ts';
import { redisExamplesOf, surfaceOf } from './surface.ts';

test('the public names and the redis-cli examples', async ({ world }) => {
  const version = useRelease(world);
  const save = (file, value) =>
    writeFileSync(fixtureOf(version, file), stringify(value, { lineWidth: 0 }), { flag: 'wx' });
  mkdirSync(fixtureOf(version), { recursive: true });
  save('public.yaml', await surfaceOf(world));
  save('redis-examples.yaml', redisExamplesOf(world));
});
