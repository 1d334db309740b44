import { readFileSync } from 'node:fs';
import { openOfflineTab } from '../support/offline-browser.ts';
import { until } from '../support/until.ts';
import { VIEWER_FILES } from './packages.ts';
import { filesOf } from './scripted-sites.ts';

/** ReplayWeb.page asks for an archive's size, and then for ranges of it. */
const inRanges =
  (bytes) =>
  ({ headers }) => {
    const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? '') ?? [];
    const body = bytes.subarray(Number(from ?? 0), to ? Number(to) + 1 : undefined);
    const range = from && { 'content-range': `bytes ${from}-${Number(from) + body.length - 1}/${bytes.length}` };
    const about = { 'content-type': 'application/zip', 'accept-ranges': 'bytes', 'content-length': body.length };
    return { status: from ? 206 : 200, headers: { ...about, ...range }, body };
  };

/** ReplayWeb.page with these archives of the world, in a browser that can reach nothing else. */
export async function openReplayWebPage(world, archives) {
  const routes = Object.fromEntries(archives.map((name) => [`/${name}`, inRanges(readFileSync(world.path(name)))]));
  const viewer = await world.site({ ...routes, '*': filesOf(VIEWER_FILES) }, { host: '127.0.0.1' });
  const tab = await openOfflineTab(world, [viewer]);
  const open = (archive, view) => tab.goto(`${viewer.url}?source=${viewer.url}${archive}#${new URLSearchParams(view)}`);
  async function openFromList(archive, url) {
    await open(archive, { view: 'pages' });
    const links = tab.locator('wr-page-entry a[href*="url="]');
    const leadsThere = async (link) => new URLSearchParams(await link.getAttribute('href')).get('url') === url;
    const link = await until(async () => {
      for (const each of await links.all()) if (await leadsThere(each)) return each;
    });
    await link.click();
  }
  return { tab, open, openFromList, replayed: tab.frameLocator('wr-coll-replay iframe') };
}
