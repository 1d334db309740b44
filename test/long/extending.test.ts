import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { links, tree } from '../support/site.ts';
import { jsonLines, root, test } from '../support/world.ts';

const shelf = (skus, next) =>
  `${skus.map((sku) => `<div class=product><h2><a href=/product/${sku}>x</a></h2></div>`).join('')}${next}<a href=/about>About</a>`;

test.concurrent('the products example gives a row a product, and its fields can be tuned afterwards', async ({
  world,
}) => {
  const site = await world.site({
    '/products': shelf(['a', 'b'], '<a rel=next href=/page/2>More</a>'),
    '/page/2': shelf(['c'], ''),
    '*': ({ path }) =>
      `<h1>Lamp ${path.at(-1)}</h1><p class=price>$9.50</p><img class=photo src=p.png><ul class=tags><li>new</ul>`,
  });
  world.env.SITE = site.origin;
  const example = readFileSync(join(root, 'examples/products.yaml'), 'utf8');
  const rowsUnder = async (text) => {
    world.write('shop.yaml', text);
    await world.crawl('--config shop.yaml');
    return parse((await world.ok('export --format csv --include /product/*')).stdout, { bom: true, columns: true });
  };
  const shared = { price: '9.50', image: `${site.origin}/product/p.png`, tags: '["new"]' };
  expect(await rowsUnder(example)).toMatchObject(
    ['a', 'b', 'c'].map((sku) => ({ sku, name: `Lamp ${sku}`, ...shared })),
  );
  expect((await rowsUnder(example.replace('name: h1', 'cost: .price')))[0]).toMatchObject({ cost: '$9.50' });
  expect(site.paths()).toEqual(['/page/2', '/product/a', '/product/b', '/product/c', '/products']);
  world.write('shop.yaml', example.replace('.product h2 a', 'a'));
  expect(await world.run('crawl --config shop.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--fresh'),
  });
});

test.concurrent('a plug-in reaches every chain, and fails only the pages on which it breaks', async ({ world }) => {
  const site = await world.site({
    '/': links('/old', '/no', '/skip', '/made', '/throws', '/waits', '/loops'),
    '*': 'text',
  });
  world.write(
    'all.mjs',
    `
    export const rewrite = (url) => url.replace('/old', '/new');
    export const scope = ({ url }) => (url.endsWith('/no') ? 'not wanted' : undefined);
    export const prefetch = ({ url }) => (url.endsWith('/skip') ? { skip: 'dull' } : { headers: { 'X-Mine': '1' } });
    export const fetch = ({ url }) => (url.endsWith('/made') ? { response: { body: '<title>Made</title>' } } : undefined);
    export function extract({ url }) {
      if (url.endsWith('/throws')) throw new Error('oops');
      if (url.endsWith('/waits')) return new Promise(() => {});
      if (url.endsWith('/loops')) for (;;);
    }
    export const write = async ({ bytes }) => ({ fields: { size: bytes.length } });
    export const postprocess = ({ url, links }) => ({ links: url.endsWith('/new') ? ['/extra'] : links });`,
  );
  await world.crawl(`${site.url} --plugins all.mjs --timeout 2s`);
  const pages = Object.fromEntries((await world.pages('--skipped')).map((page) => [new URL(page.url).pathname, page]));
  expect(pages).toMatchObject({
    '/new': { fields: { size: 4 } },
    '/extra': { outcome: 'fetched' },
    '/made': { title: 'Made' },
    '/no': { reason: 'plugin', detail: 'all.mjs: not wanted' },
    '/skip': { reason: 'plugin', detail: 'all.mjs: dull' },
    '/throws': { reason: 'step-error', detail: 'extract: all.mjs: oops' },
    '/waits': { reason: 'step-error', detail: expect.stringContaining('no answer within 2 s') },
    '/loops': { reason: 'step-error', detail: expect.stringContaining('without a break') },
  });
  expect(site.paths()).toEqual(['/', '/extra', '/loops', '/new', '/throws', '/waits']);
  expect(site.log.at(-1).headers['x-mine']).toBe('1');
  const lacking = await world.run(`crawl ${site.url} --name other --plugins gone.js`);
  expect(lacking).toMatchObject({ code: 1, stderr: expect.stringMatching(/lacks the plug-in .*gone\.js/) });
});

test.concurrent('weft init writes a file that weft try can use', async ({ world }) => {
  const site = await world.site({ '/': `<h1>Hello</h1>${links('/a', 'mailto:a@b.example')}` });
  await world.ok(`init ${site.url}`);
  expect((await world.run('init')).stderr).toContain('crawl.yaml exists');
  const { stdout } = await world.ok(`try ${site.url} --config crawl.yaml`);
  expect(stdout).toMatch(/heading +"Hello"\n\n2 links, 1 to follow\n +follow +http.*\/a\n +scheme +mailto/);
});

test.concurrent('a project with the tarball crawls from TypeScript, with a plug-in', async ({ world }) => {
  const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: world.dir })).stdout;
  const site = await world.site(tree(30), { latency: 10 });
  // Unpacked beside links to this checkout's packages, so that the test needs no network.
  await run('npm', 'pack', root, '--ignore-scripts', '--silent');
  mkdirSync(world.path('node_modules/weft'), { recursive: true });
  await run(
    'tar',
    'xzf',
    readdirSync(world.dir).find((name) => name.endsWith('.tgz')),
    '-C',
    'node_modules/weft',
    '--strip-components=1',
  );
  for (const name of readdirSync(join(root, 'node_modules')))
    symlinkSync(join(root, 'node_modules', name), world.path('node_modules', name));
  world.write(
    'count.mts',
    `import type { Page, PageChange } from 'weft';
    export const extract = (page: Page): PageChange => ({ fields: { anchors: page.$('a').length } });`,
  );
  world.write(
    'main.mts',
    `import { type CrawlOptions, crawl, openCrawl } from 'weft';
    const options: CrawlOptions = { seeds: ['${site.url}'], name: 'mine', delay: 0, workers: 1, noIndex: true, plugins: './count.mjs' };
    const stop = new AbortController();
    const first = crawl({ ...options, delay: '1s', signal: stop.signal });
    for await (const _ of first) stop.abort();
    const urls: string[] = [];
    for await (const page of crawl(options)) urls.push(page.url);
    const stored = await openCrawl('mine');
    let bytes = 0;
    for await (const page of stored.pages()) bytes += ((await stored.body(page))?.length ?? 0) / page.bytes;
    console.log(JSON.stringify([(await first.done).state, urls.length, new Set(urls).size, bytes]));`,
  );
  await run(
    process.execPath,
    join(root, 'node_modules/typescript/bin/tsc'),
    ...'--strict --module nodenext --types node --skipLibCheck main.mts count.mts'.split(' '),
  );
  expect(JSON.parse(await run(process.execPath, 'main.mjs'))).toEqual(['stopped', 30, 30, 30]);
  const pages = jsonLines(await run(process.execPath, 'node_modules/weft/dist/apps/cli/main.js', 'export'));
  expect(pages.find(({ url }) => url === site.url).fields).toEqual({ anchors: 9 });
});
