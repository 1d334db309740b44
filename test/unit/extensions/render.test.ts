import { expect, test } from 'vitest';
import { jsonToQueryString } from 'warcio';
import { settingsOf } from '../../../libs/config/index.ts';
import { postQueries } from '../../../libs/export/archive/post-query.ts';
import { lookOf } from '../../../libs/extensions/render/look.ts';
import { isAllowed } from '../../../libs/extensions/render/request-rules.ts';
import { hasGained, kindOfPage } from '../../../libs/extensions/render/verdicts.ts';
import { normalForm, withRoute } from '../../../libs/model/index.ts';

const SITE = 'https://site.example/';
const PROSE = `<p>${'The harbour keeps its records in a long brick house. '.repeat(20)}</p>`;
const SCRIPT = '<script src="/app.js"></script>';

test.each([
  ['static', '<div id="app"></div>'],
  ['shell', `<div id="app"></div><noscript>${PROSE}</noscript>${SCRIPT}`],
  ['shell', `<nav>${PROSE}</nav><main><p>Loading…</p></main>${SCRIPT}`],
  ['hollow', `${PROSE}<div id="root"></div>${SCRIPT}`],
  ['thin', `<p>${'A short note. '.repeat(8)}</p>${SCRIPT}`],
  ['full', `<main>${PROSE}</main>${SCRIPT}`],
])('a page looks %s: %s', (look, html) => {
  expect(lookOf(Buffer.from(html), 0)).toBe(look);
});

test('pages of one section and depth are of one kind', () => {
  const kindOf = (path) => kindOfPage(SITE + path, 'full');
  expect(kindOf('blog/2024/tides')).toBe(kindOf('blog/2025/fees'));
  expect(new Set(['blog/tides', 'shop/tides', 'blog/2024/tides', 'blog/tides?page=2'].map(kindOf)).size).toBe(4);
});

test('a gain is more text or links within the host', () => {
  const reading = (html, ...urls) => ({ html: Buffer.from(html), links: urls.map((url) => ({ url })) });
  const gains = (rendered) => hasGained(SITE, reading(PROSE), rendered);
  expect(gains(reading(PROSE + PROSE))).toBe(true);
  expect(gains(reading(PROSE, `${SITE}new`))).toBe(true);
  expect(gains(reading(`${PROSE}<p>Share</p>`, 'https://social.example/'))).toBe(false);
});

test.each([
  [true, { method: 'POST', body: Buffer.from('{"query":"{page}"}') }],
  [false, { method: 'POST', body: Buffer.from('{"query":"mutation { drop }"}') }],
  [false, { method: 'POST', body: Buffer.from('id=1&_method=DELETE') }],
  [false, { method: 'POST', type: 'Document' }],
  [false, { method: 'PUT' }],
  [false, { type: 'Image' }],
  [false, { url: 'file:///page.html' }],
  [false, { url: `${SITE}logout` }],
])("a page's request is allowed: %s, for %j", (wanted, change) => {
  const request = { url: `${SITE}api`, method: 'GET', headers: {}, type: 'Fetch', ...change };
  expect(isAllowed(request, settingsOf({ render: 'auto', cookies: 'cookies.txt' }))).toBe(wanted);
});

test.each([
  ['#/guide', '#/guide'],
  ['#!/guide#install', '#!/guide'],
  ['#/a b', '#/a%20b'],
  ['#/', ''],
  ['#top', ''],
])('the link %s has the route %j', (href, route) => {
  expect(normalForm(withRoute(SITE, href))).toBe(SITE + route);
});

test("a POST's JSON is indexed as warcio looks it up", async () => {
  const body = JSON.stringify({ query: '{ a b }', variables: { id: 1, tags: ['x', 'y'], more: { id: null } } });
  const { requestBody } = await postQueries({ contentType: 'application/json; charset=utf-8', body });
  expect(requestBody).toBe(jsonToQueryString(body));
});
