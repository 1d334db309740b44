// A short command is quick because of what it does not load. One import in the wrong place would undo that.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const BUNDLE = 'dist/bundle';
const read = (file: string): string => readFileSync(`${BUNDLE}/${file}`, 'utf8');

/** The code that Node must compile before a command's own can run. */
function codeLoadedBy(command: string): string {
  const files = new Set(readdirSync(BUNDLE).filter((file) => file === 'main.js' || file.startsWith(`${command}-`)));
  for (const file of files) {
    for (const [, chunk = ''] of read(file).matchAll(/"\.\/(chunk-\w+\.js)"/g)) files.add(chunk);
  }
  return [...files].map(read).join('\n');
}

test.each(['ioredis', 'pino'])('why does not load %s, as crawl does', (name) => {
  expect(codeLoadedBy('crawl').includes(`node_modules/${name}/`)).toBe(true);
  expect(codeLoadedBy('why').includes(`node_modules/${name}/`)).toBe(false);
});

test('why loads less than a megabyte of code', () => {
  expect(codeLoadedBy('why').length).toBeLessThan(1_000_000);
});
