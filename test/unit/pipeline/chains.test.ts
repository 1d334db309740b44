import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { settingsOf } from '../../../libs/config/index.ts';
import { tryUrl } from '../../../libs/pipeline/try-url.ts';
import { streaming } from '../../../libs/pipeline/visit-memory.ts';

/** A site that answers its pages together, once so many are asked for. */
async function siteInStep(pages) {
  const waiting = [];
  const server = createServer((request, response) => {
    if (request.url === '/robots.txt') return response.end('User-agent: *\nDisallow: /private');
    waiting.push(response);
    if (waiting.length === pages) for (const each of waiting) each.end('<!doctype html><title>A page</title>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

const setupWith = (extensions) => ({
  settings: settingsOf({ delay: '0' }),
  extensions,
  credentials: undefined,
  proxyFor: () => undefined,
});

test('pages that arrive together take their steps singly where an extension builds trees', async () => {
  const origin = await siteInStep(3);
  const steps = [];
  const note = async ({ entry }) => void steps.push(entry.url);
  const setup = setupWith([{ extract: [note, note], postprocess: [note], buildsTrees: true }]);
  await Promise.all(['a', 'b', 'c'].map((name) => tryUrl(`${origin}/${name}`, [], setup)));
  const pages = [...new Set(steps)];
  expect(pages).toHaveLength(3);
  expect(steps).toEqual(pages.flatMap((url) => [url, url, url]));
});

test('robots.txt is read while large bodies have all the streams', async () => {
  const origin = await siteInStep(1);
  streaming.take(100);
  onTestFinished(() => streaming.giveBack(100));
  const { visit } = await tryUrl(`${origin}/private`, [], setupWith([]));
  expect(visit.outcome).toEqual({ outcome: 'skipped', reason: 'robots', detail: 'Disallow: /private' });
});
