// A site whose pages can be edited, and what a continuous crawl has made of it.
import { Versions } from '../../libs/recrawl/index.ts';
import { CrawlFolder } from '../../libs/storage/index.ts';
import { until } from './until.ts';

const FILLER =
  'The harbour office keeps the list of berths, and tells every skipper where to moor for the night. '.repeat(4);

let served = 0;

/** A page whose sidebar, footer and token differ in every answer. */
export const notice = (text, ...hrefs) =>
  `<!doctype html><title>Notice</title><nav>${hrefs.map((href) => `<a href="${href}">Notice</a>`).join(' ')}</nav>` +
  `<main><h1>Notice</h1><p>${FILLER}</p><p>${text}</p><input type="hidden" name="token" value="${++served}"></main>` +
  `<aside class="sidebar">Most read: ${served}</aside><footer>Made in answer ${served}</footer>`;

/** A route that answers 304 for as long as `version` gives the same. */
export const withValidator =
  (version, ...hrefs) =>
  ({ headers }) => {
    const etag = `"${version()}"`;
    if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    return { headers: { etag }, body: notice(`Edition ${version()}.`, ...hrefs) };
  };

export async function withVersions(world, name, read) {
  const versions = new Versions(await CrawlFolder.find(world.path('crawls'), name));
  try {
    return read(versions);
  } finally {
    versions.close();
  }
}

/** As "changed /path", in the order of their cursors. */
export const changesOf = (world, name) =>
  withVersions(world, name, (versions) =>
    versions.changes({ limit: 10_000 }).map(({ change, url }) => `${change} ${new URL(url).pathname}`),
  );

/** Waits until each path was asked for so many more times. A URL is asked for only once its last visit is listed. */
export async function moreVisits(site, paths, count) {
  const wanted = paths.map((path) => site.count(path) + count);
  await until(() => paths.every((path, at) => site.count(path) >= wanted[at]));
}
