import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportCrawl } from '../../../libs/export/index.ts';
import { links } from '../../support/site.ts';
import { scratchFolder, storedCrawl } from '../../support/stored.ts';

async function mirrorOf(pages, options = {}) {
  const path = join(await scratchFolder(), 'out');
  const summary = await exportCrawl(await storedCrawl(pages), { format: 'mirror', ...options }, { path });
  const names = readdirSync(path, { recursive: true }).filter((name) => statSync(join(path, name)).isFile());
  return { summary, files: Object.fromEntries(names.map((name) => [name, readFileSync(join(path, name), 'utf8')])) };
}

const hrefsIn = (html) => [...html.matchAll(/href="([^"]*)"/g)].map(([, href]) => href);
const moved = (url, location) => ({ url, status: 301, location, body: '' });

test('links lead to files, through redirects, and all others to the live site', async () => {
  const targets = {
    '/': '../index.html',
    '/index.html': '../index.html',
    '/old?utm_source=x#part': '../new/index.html#part',
    'page#top': '#top',
    '/a%3Fb:c?q=100%25': '../a_b_c@q%3D100%25.html',
    '/CASE': '../CASE.html',
    '/case': '../case%20(2).html',
    '#/own': '#/own',
    '/#/guide#step': '../guide.html#step',
    '/#/unknown': '../index.html#/unknown',
    '//b.test:81/style.php?v=1': '../../b.test_81/style@v%3D1.css',
    '/loop': 'https://a.test/loop',
    '/gone': 'https://a.test/gone',
    'never#x': 'https://a.test/dir/never#x',
  };
  const { files, summary } = await mirrorOf([
    { url: 'https://a.test/', body: '<title>Home</title>' },
    ...[
      { url: 'https://a.test/index.html', body: '<title>Home</title>' },
      { url: 'https://a.test/dir/page', body: links(...Object.keys(targets)), gzip: true },
      moved('https://a.test/old', 'https://a.test/new'),
      moved('https://a.test/new', 'https://a.test/new/'),
      moved('https://a.test/loop', 'https://a.test/loop'),
      ...['new/', 'a%3Fb:c?q=100%25', 'CASE', 'case', '#/guide'].map((path) => ({
        url: `https://a.test/${path}`,
        body: path,
      })),
      { url: 'https://a.test/gone', status: 404, body: 'No' },
      { url: 'https://a.test/api', post: { contentType: 'application/json', body: '{}' }, body: '[]' },
      { url: 'https://b.test:81/style.php?v=1', type: 'text/css', body: 'a { top: url(/i/a.png) url(b.png) }' },
      { url: 'https://b.test:81/i/a.png', type: 'image/png', body: 'url(/i/a.png)' },
    ].map((page) => ({ ...page, depth: 1 })),
  ]);
  expect(hrefsIn(files['a.test/dir/page.html'])).toEqual(Object.values(targets));
  expect(files['b.test_81/style@v=1.css']).toBe('a { top: url(i/a.png) url(https://b.test:81/b.png) }');
  expect(files['b.test_81/i/a.png']).toBe('url(/i/a.png)');
  expect(files['index.html']).toContain('content="0; url=a.test/index.html"');
  expect(summary).toMatchObject({ count: 9, leftOut: { 'index-copy': 1, redirect: 3, 'http-error': 1, post: 1 } });
  expect(Object.keys(files)).toHaveLength(10);
});

test('the front page lists several seeds as text, and what a filter drops is linked live', async () => {
  const seed = (host) => ({ url: `https://${host}/`, body: '<title><b>&amp;</title><a href="//c.test/">' });
  const { files } = await mirrorOf(['a.test', 'b.test', 'c.test'].map(seed), { host: ['a.test', 'b.test'] });
  expect(hrefsIn(files['index.html'])).toEqual(['a.test/index.html', 'b.test/index.html']);
  expect(files['index.html']).toContain('>&lt;b&gt;&amp;</a>');
  expect(hrefsIn(files['a.test/index.html'])).toEqual(['https://c.test/']);
});

test('a shared style is exported in its latest version, though the page that stored it is not', async () => {
  const style = (body) => ({ url: 'https://a.test/site.css', type: 'text/css', body });
  const secret = { url: 'https://a.test/private/photo.png', type: 'image/png', body: 'Private' };
  const pages = [
    {
      url: 'https://a.test/private/1',
      body: '',
      loaded: [style('old{}'), secret],
      fetchedAt: '2026-01-01T00:00:00.000Z',
    },
    { url: 'https://a.test/private/2', body: '', loaded: [style('new{}')], fetchedAt: '2026-02-01T00:00:00.000Z' },
    { url: 'https://a.test/', body: '<link rel=stylesheet href=/site.css>', loaded: [] },
  ];
  const { files } = await mirrorOf(pages, { exclude: ['/private/*'] });
  expect(Object.keys(files).sort()).toEqual(['a.test/index.html', 'a.test/site.css', 'index.html']);
  expect(files['a.test/site.css']).toBe('new{}');
  expect((await mirrorOf(pages)).files['a.test/site.css']).toBe('new{}');
});
