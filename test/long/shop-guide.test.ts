import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { expect } from 'vitest';
import { jsonLines, root, test } from '../support/world.ts';

const guide = readFileSync(join(root, 'docs/guides/shop.md'), 'utf8');
const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(guide)[1];
const parquetRows = async (path) => parquetReadObjects({ file: await asyncBufferFromFile(path) });

const product = (name, price, availability, since) =>
  `<div class=product><h2><a href=/p/${name}>${name}</a></h2><p class=price>${price}</p>
  <link itemprop=availability href=https://schema.org/${availability}><p class=since>${since}</p></div>`;

test.concurrent('the guide turns a shop into the spreadsheet that it shows', async ({ world }) => {
  const head = '<meta charset=utf-8><h1>Lampen</h1>';
  const site = await world.site({
    '/lamps': `${head}${product('Kugel', '1.299 €', 'InStock', '01.02.2024')}
      ${product('Bogen', '89,90&nbsp;€', 'OutOfStock', 'seit 5. März 2024')}<a rel=next href=?page=2>Weiter</a>`,
    '/lamps?page=2': head + product('Kristall', 'auf Anfrage', 'InStock', '24.12.2023'),
  });
  Object.assign(world.env, { SITE: site.origin, WEFT_WORKERS: '1', WEFT_DELAY: '0', WEFT_NO_INDEX: 'true' });
  world.write('shop.yaml', block('yaml').replace('locale: de-DE\n', ''));
  const { rules } = await world.crawl('--config shop.yaml');
  expect(rules.unreadValues.filter(({ reason }) => reason === 'ambiguous')).toMatchObject([
    { field: 'products.price', count: 1, example: '1.299 €', url: `${site.origin}/lamps` },
    { field: 'products.since', count: 1, example: '01.02.2024' },
  ]);

  world.write('shop.yaml', block('yaml'));
  const runs = [];
  for (const line of block('sh').trim().split('\n'))
    runs.push(await world.ok(line.replace('weft ', '').replace('$SITE', site.origin)));
  const [tried, crawled] = runs;
  expect(tried.stdout).toContain('"name":"Kugel","price":1299');
  expect(jsonLines(crawled.stderr).at(-1).msg).toContain(block('text').trim());
  expect(crawled.stderr).not.toContain('ambiguous');
  expect(world.read('lamps.csv')).toBe(`\ufeff${block('csv')}`);
  expect((await parquetRows(world.path('lamps.parquet')))[0]).toMatchObject({
    price: 1299,
    since: new Date('2024-02-01'),
  });
  expect(site.paths()).toEqual(['/lamps', '/lamps', '/lamps?page=2']);
});

test.concurrent('the catalogue example pages through an API', async ({ world }) => {
  const answer = (value, headers = {}) => ({
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(value),
  });
  const site = await world.site({
    '/api/categories': answer([{ slug: 'a' }], { link: '<?page=2>; rel="next"' }),
    '/api/categories?page=2': answer([{ slug: 'b' }]),
    '/api/search': async ({ incoming }) => {
      const { category, after = 0 } = await json(incoming);
      return answer({
        category,
        cursor: after ? null : 1,
        items: [{ id: category + after, price: { amount: '9.50' } }],
      });
    },
  });
  world.env.SITE = site.origin;
  await world.crawl(['--config', join(root, 'examples/catalogue.yaml')]);
  await world.ok('export catalogue --format parquet --rows items --out catalogue.parquet');
  const rows = await parquetRows(world.path('catalogue.parquet'));
  expect(rows.map(({ id, price }) => [id, price]).sort()).toEqual(['a0', 'a1', 'b0', 'b1'].map((id) => [id, 9.5]));
});
