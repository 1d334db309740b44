import { expect } from 'vitest';
import { changesOf, moreVisits, notice } from '../support/changing.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const SCRIPT = `<script>
  fetch('/api').then((answer) => (answer.ok ? answer.text() : 'Could not load the fee.'))
    .then((text) => (document.querySelector('#fee').textContent = text));
</script>`;

test('a rendered page that shows its failed request has not changed', async ({ world }) => {
  const fee = (body) => ({ headers: { 'content-type': 'text/plain', 'cache-control': 'no-store' }, body });
  const site = await world.site({ '/': notice('<span id="fee"></span>') + SCRIPT, '/api': fee('7 crowns') });
  const run = world.start(
    `crawl ${site.url} --name w --render always --recrawl 200ms --delay 0 --retries 0 --workers 1`,
  );
  await moreVisits(site, ['/api'], 2);
  site.routes['/api'] = { status: 500 };
  await moreVisits(site, ['/api'], 3);
  expect(await changesOf(world, 'w')).toEqual([]);
  site.routes['/api'] = fee('9 crowns');
  await until(async () => (await changesOf(world, 'w')).length > 0);
  await world.ok('stop w');
  await run.ended;
  expect(await changesOf(world, 'w')).toEqual(['changed /']);
});
