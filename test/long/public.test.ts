// A program that was written against a release keeps working. Today's Weft may have more names, and never fewer.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { fixtureOf, releases } from '../compat/release.ts';
import { surfaceOf } from '../compat/surface.ts';
import { test } from '../support/world.ts';

test('all that a release made public is still there', { timeout: 240_000 }, async ({ world }) => {
  const today = await surfaceOf(world);
  for (const version of releases()) {
    for (const [kind, lines] of Object.entries(parse(readFileSync(fixtureOf(version, 'public.yaml'), 'utf8')))) {
      const lost = lines.filter((line) => !today[kind].includes(line));
      expect.soft(lost, `${kind} of ${version}`).toEqual([]);
    }
  }
});
