import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'libsql';
import { onTestFinished } from 'vitest';
import * as parse from '../../libs/content/index.ts';
import * as url from '../../libs/model/index.ts';
import { openCatalog } from '../../libs/search/catalog/index.ts';
import { openIndexer } from '../../libs/search/indexing/index.ts';
import * as archive from '../../libs/storage/index.ts';
import * as warc from '../../libs/storage/index.ts';
import { CrawlFolder } from '../../libs/storage/index.ts';
import { captor, randomFrom } from './captor.mjs';

export const capture = captor({ ...archive, ...parse, ...url, ...warc });

export const at = (path) => new URL(path, 'https://a.test/').href;

/** An HTML page at a path of a.test, or at a whole URL. */
export function page(path, text, { title = 'Page', links = [], ...record } = {}) {
  const menu = links.map((link) => `<a href="${link}">go</a>`).join(' ');
  const html = `<meta charset=utf-8><title>${title}</title><nav>${menu}</nav><article><p>${text}</p></article>`;
  return capture(at(path), html, record);
}

export const redirect = (from, to) => capture(at(from), '', { status: 301, location: at(to) });

/** Made-up words, the same for the same seed. */
export function prose(seed, length = 300) {
  const random = randomFrom(seed);
  return Array.from({ length }, () => `w${Math.floor(5000 ** random())}`);
}

/** An empty crawl's folder, which goes when the test ends. */
export async function newCrawl() {
  const data = await mkdtemp(join(tmpdir(), "weft index's %41#?-"));
  const folder = await CrawlFolder.create(data, 'site');
  const closers = [];
  onTestFinished(async () => {
    for (const each of closers) await each.close();
    await rm(data, { recursive: true, force: true });
  });
  const closing = (each) => closers.push(each) && each;
  const writers = new Map();
  let clock = 0;
  return {
    folder,
    /** One lease's pages; a later call has a later lease. */
    write(captures, { writer = 'w1', leasedAt = ++clock, lease = `lease-${leasedAt}` } = {}) {
      if (!writers.has(writer)) {
        writers.set(writer, closing(new archive.ArchiveWriter(folder, { writer, compress: true, software: 'test' })));
      }
      return writers.get(writer).write(captures, { lease, leasedAt });
    },
    indexer: async () => closing(await openIndexer(folder, { threads: 1 })),
    catalog: () => closing(openCatalog(folder)),
    /** Runs SQL as a user's own program would. */
    query(sql) {
      const database = new Database(':memory:');
      database.prepare('ATTACH ? AS weft').run([folder.pathOf('index.sqlite')]);
      try {
        return database.prepare(sql).all();
      } finally {
        database.exec('DETACH weft');
      }
    },
  };
}

export async function indexedCrawl(captures) {
  const crawl = await newCrawl();
  await crawl.write(captures);
  const indexer = await crawl.indexer();
  await indexer.catchUp();
  return { ...crawl, indexer, catalog: crawl.catalog() };
}
