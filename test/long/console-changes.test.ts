import { describe, expect } from 'vitest';
import { startConsole } from '../support/console.ts';
import { hasBrowser, useBrowser } from '../support/console-page.ts';
import { SECRET, serveReceiver } from '../support/receiver.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

const MARKUP = '<img src=x onerror="window.ran = true">';
const fees = (price) => `<title>Fees</title><p>Delivery costs ${price} euros. ${MARKUP.replace('<', '&lt;')}</p>`;

describe.skipIf(!hasBrowser)('a continuous crawl in the console', () => {
  const open = useBrowser();

  test('is started from the form, and shows its changes, a history and its webhook', async ({ world }) => {
    const site = await world.site({ '/': fees(5) });
    const receiver = await serveReceiver(() => ({ status: 503 }));
    const guarded = await serveReceiver();
    world.cleanups.push(receiver.close, guarded.close);
    const allowed = ['--allow-private', site.host, '--allow-private', receiver.host];
    const api = await startConsole(world, allowed, { WEFT_WEBHOOK_SECRET: SECRET });
    const { page, faults, button, link, box, card, sees } = await open(world, `${api.url}#/new`);
    page.setDefaultTimeout(60_000);

    await box('Seeds').fill(site.url);
    await box('Name').fill('shop');
    await box('Delay').fill('0');
    await box('Recrawl').fill('500ms');
    await box('Webhook').fill(guarded.url);
    await button('Start crawl').click();
    await sees(`${guarded.host} is a private address`);
    await box('Webhook').fill(receiver.url);
    await button('Start crawl').click();
    await link('Changes').click();
    await sees('No change so far');

    await until(() => site.count('/') > 1);
    site.routes['/'] = fees(7);
    await sees('The webhook is behind by 1 change');
    await card('Changes').locator('ins mark').waitFor();
    expect(await card('Changes').locator('del mark, ins mark').allTextContents()).toEqual(['5', '7']);
    expect(await card('Changes').locator('ins').textContent()).toContain(MARKUP);
    receiver.answer = () => ({ status: 200 });
    await sees('1 change delivered, 0 waiting');

    await card('Changes').getByRole('link', { name: 'Fees' }).click();
    await sees('Next due');
    expect(await page.locator('.versions > li > header > .badge').allTextContents()).toEqual(['changed', 'first']);
    expect([faults, await page.evaluate('window.ran'), guarded.log]).toEqual([[], undefined, []]);

    const [{ cursor, at, diff }] = await api.get('crawls/shop/changes');
    expect(receiver.taken).toMatchObject([{ cursor, diff }]);
    expect(await api.get(`crawls/shop/changes?since=${cursor}`)).toEqual([]);
    expect((await api.send('GET', '/api/crawls/shop/changes?since=noon')).status).toBe(400);
    const earlier = new Date(Date.parse(at) - 1).toISOString();
    const exported = await api.send('GET', `/api/crawls/shop/export?text=true&at=${earlier}`);
    expect(jsonLines(exported.text)).toMatchObject([{ text: expect.stringContaining('5 euros') }]);
  });
});
