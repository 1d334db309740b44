// Real software and real manuals, crawled with and without --traps. docs/traps.md has the figures.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startDokuWiki } from '../harm/dokuwiki.ts';
import { links } from '../support/site.ts';
import { test } from '../support/world.ts';
import { startCgit } from './cgit.ts';

const MAX_PAGES = 20_000;

/** The URLs that answered 200. */
async function crawl(world, seed, traps) {
  const status = await world.crawl(
    `${seed} --name ${traps} --traps ${traps} --max-pages ${MAX_PAGES} --host-concurrency 2`,
  );
  const verdicts = status.traps.map(({ shape, skipped }) => `${shape} ${skipped}`);
  console.log({ traps, requests: status.fetched + status.failed, endedBy: status.endedBy, verdicts });
  return (await world.pages(`${traps} --status 200`)).map(({ url }) => url).sort();
}

async function startWiki(world, saysNofollow) {
  const topics = ['tides', 'boats', 'nets', 'harbour'];
  const ids = [
    'start',
    ...topics.flatMap((topic) => ['north', 'south', 'east', 'west', 'old'].map((part) => `${topic}:${part}`)),
  ];
  const { seed } = await startDokuWiki(world, { ids, isPublic: true });
  if (!saysNofollow)
    world.write('wiki/inc/template.php', world.read('wiki/inc/template.php').replaceAll('noindex,nofollow', 'all'));
  return { seed, wanted: ids.map((id) => `${seed}?id=${id}`) };
}

const programs = {
  DokuWiki: (world) => startWiki(world, true),
  'a wiki that never says nofollow': (world) => startWiki(world, false),
  cgit: (world) => startCgit(world, 200),
};

for (const [name, start] of Object.entries(programs)) {
  test(`every current page of ${name} is reached`, async ({ world }) => {
    const { seed, wanted } = await start(world);
    for (const pages of await Promise.all(['auto', 'off'].map((traps) => crawl(world, seed, traps)))) {
      const reached = new Set(pages);
      expect(wanted.filter((url) => !reached.has(url))).toEqual([]);
    }
  });
}

function fileIn(folder, target) {
  const path = join(folder, decodeURIComponent(new URL(target, 'http://site.example').pathname));
  const file = path.endsWith('/') ? `${path}index.html` : path;
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return { status: 404 };
  return {
    headers: file.endsWith('.html') ? {} : { 'content-type': 'application/octet-stream' },
    body: readFileSync(file),
  };
}

const HANDBOOK = '/usr/share/doc/debian-handbook/html';

for (const folder of [
  '/usr/share/doc/python3.11/html',
  '/usr/share/doc/postgresql-doc-15/html',
  '/usr/share/doc/apache2-doc/manual',
  HANDBOOK,
]) {
  test(`${folder} gives the same pages either way`, async ({ world }) => {
    expect(existsSync(folder), 'docs/traps.md names the packages to install').toBe(true);
    // The handbook has no front page for its languages.
    const front = folder === HANDBOOK && { '/': links(...readdirSync(folder).map((language) => `${language}/`)) };
    const { url } = await world.site({ ...front, '*': ({ path }) => fileIn(folder, path) });
    const pages = await crawl(world, url, 'auto');
    expect(pages.length).toBeGreaterThan(500);
    expect(pages).toEqual(await crawl(world, url, 'off'));
  });
}
