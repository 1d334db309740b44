// Real software, crawled as its administrator. Only the pace and the index differ from the default settings.
import { describe, expect } from 'vitest';
import { test } from '../support/world.ts';
import { startDokuWiki } from './dokuwiki.ts';
import { startWordPress } from './wordpress.ts';

async function crawl(world, { seed, login }, flags) {
  world.write('crawl.json', JSON.stringify({ name: 'site', seeds: [seed], login }));
  const { fetched, failed, endedBy, reasons } = await world.crawl(['--config', 'crawl.json', ...flags]);
  console.log({ fetched, failed, endedBy, actions: reasons.skipped.action });
  if (failed > 0)
    console.log(
      (await world.pages()).flatMap(({ outcome, url, reason }) => (outcome === 'failed' ? `${reason} ${url}` : [])),
    );
  return endedBy;
}

describe.each([
  ['WordPress', startWordPress, 'comments'],
  ['DokuWiki', startDokuWiki, 'locks'],
])('%s', (_, start, firstHarmed) => {
  test('is read, and is the same afterwards', async ({ world }) => {
    const site = await start(world);
    const before = site.state();
    const endedBy = await crawl(world, site, ['--max-time', '10m']);
    expect(site.state()).toEqual(before);
    expect(endedBy).toBe('complete');
    const titles = (await world.pages('--status 200')).map(({ title }) => title).join('\n');
    for (const title of site.titles) expect(titles).toContain(title);
  });

  test('is changed under --follow-actions', async ({ world }) => {
    const site = await start(world);
    const before = site.state();
    await crawl(world, site, ['--follow-actions', '--max-pages', '150']);
    expect(site.state()[firstHarmed]).not.toEqual(before[firstHarmed]);
  });
});
