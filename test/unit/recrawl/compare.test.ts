import { expect, test } from 'vitest';
import { resumeOptions, settingsOf } from '../../../libs/config/index.ts';
import { readSitemap } from '../../../libs/content/index.ts';
import { BLANK_RECORD } from '../../../libs/model/index.ts';
import { standInFor } from '../../../libs/pipeline/revisit/stand-ins.ts';
import { comparedOf } from '../../../libs/recrawl/compare/index.ts';

function compared(body, options = {}, rest = {}) {
  const record = {
    ...BLANK_RECORD,
    url: 'http://a.test/',
    status: 200,
    contentType: 'text/html',
    digest: 'd',
    ...rest,
  };
  return comparedOf({ record, headers: new Map(), body: Buffer.from(body) }, settingsOf(options));
}

const SHOP =
  '<main><p>A kettle. Seen 41 times today.</p><p class="price">7 <b>euros</b></p></main><footer>12:00</footer>';
const FIELDS = { fields: { price: 7, tags: null } };

test.for([
  [{}, {}, 'A kettle. Seen 41 times today.\n7 euros'],
  [{}, FIELDS, 'A kettle. Seen 41 times today.\n7 euros\nprice: 7'],
  [{ compareField: ['price', 'tags'] }, FIELDS, 'price: 7'],
  [{ compareSelector: ['.price', 'footer'] }, {}, '7 euros\n12:00'],
  [{ compareIgnore: ['Seen \\d+ times today\\.'] }, {}, 'A kettle.\n7 euros'],
  [{}, { status: 404 }, ''],
  [{}, { contentType: 'image/png' }, 'd'],
])('under %j, with %j', async ([options, record, text]) => {
  expect((await compared(SHOP, options, record)).text.replace(/\n+/g, '\n')).toBe(text);
});

test('a page that lacks what is named is compared by its main text', async () => {
  const { text, lacksNamedParts } = await compared(SHOP, { compareSelector: ['.stock'] });
  expect([text, lacksNamedParts]).toEqual([(await compared(SHOP)).text, true]);
});

test('a feed is what it lists, whenever it was built', async () => {
  const feed = (built) =>
    `<rss><channel><lastBuildDate>${built}</lastBuildDate><item><link>http://a.test/1</link></item></channel></rss>`;
  const [one, other] = await Promise.all(
    ['Mon', 'Tue'].map((day) => compared(feed(day), {}, { contentType: 'text/xml' })),
  );
  expect([one.text, other.text]).toEqual(['http://a.test/1', 'http://a.test/1']);
});

test.for([
  ['<urlset><url><lastmod>2026-03-04</lastmod><loc>/a</loc></url></urlset>', '2026-03-04T23:59:59.999Z'],
  ['<urlset><url><loc>/a</loc><lastmod>2026-03-04T10:20+02:00</lastmod></url></urlset>', '2026-03-04T08:20:59.999Z'],
  ['<urlset><url><loc>/a</loc><lastmod>2026-03-04 10:20:30</lastmod></url></urlset>', '2026-03-04T10:20:30.999Z'],
  ['<feed><entry><link href="/a"/><updated>2026-03-04T10:20:30Z</updated></entry></feed>', '2026-03-04T10:20:30.999Z'],
  [
    '<rss><item><guid>http://a.test/a</guid><pubDate>Wed, 04 Mar 2026 10:20:30 GMT</pubDate></item></rss>',
    '2026-03-04T10:20:30.999Z',
  ],
  ['<urlset><url><loc>/a</loc><lastmod>daily 1</lastmod></url></urlset>', undefined],
])('the date in %s', async ([xml, expected]) => {
  const dates = new Map();
  const reading = readSitemap(Buffer.from(xml), 'http://a.test/', ({ url }, at) =>
    dates.set(url, new Date(at).toISOString()),
  );
  for await (const _ of reading);
  expect(dates.get('http://a.test/a')).toBe(expected);
});

test('a page that gains a login box or a word on maintenance has changed all the same', () => {
  const before = 'The lock opens at nine and closes at dusk.';
  expect(standInFor(before, `${before} Sign in`, true)).toBeUndefined();
  expect(standInFor(before, `${before} It is shut for maintenance in May.`, false)).toBeUndefined();
  expect(standInFor(before, 'Sign in', true)).toBe('a login form');
});

test.for([
  [{ recrawl: 'daily' }, /--recrawl: "daily" is not a duration.*auto, off/],
  [{ recrawlBudget: '500' }, /--recrawl-budget: "500" is not a budget/],
  [{ recrawl: 'auto', recrawlMax: '10m' }, /--recrawl-min is longer than --recrawl-max/],
  [{ compareIgnore: ['(open'] }, /--compare-ignore: Invalid regular expression/],
  [{ compareField: ['prise'], rules: [{ match: '/*', fields: { price: 'b' } }] }, /no rule has a field named "prise"/],
])('%j is refused', ([options, message]) => {
  expect(() => resumeOptions('n', undefined, options)).toThrow(message);
});
