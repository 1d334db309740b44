import { expect, test } from 'vitest';
import {
  CRAWL_OPTIONS,
  givenOptions,
  opensInMs,
  readsSitemaps,
  resumeOptions,
  settingsOf,
} from '../../../libs/config/index.ts';
import { variableOf } from '../../../libs/config/option.ts';

test.each([
  [{ delay: '250ms' }, { delay: 250 }],
  [{ delay: 0 }, { delay: 0 }],
  [{ maxTime: '1h30m' }, { maxTime: 5_400_000 }],
  [{ timeout: '1.5 s' }, { timeout: 1500 }],
  [{ maxBodySize: '10MB' }, { maxBodySize: 10_000_000 }],
  [{ maxBodySize: '1MiB' }, { maxBodySize: 1_048_576 }],
  [{ insecure: 'https://Bücher.example:8443/x' }, { insecure: ['xn--bcher-kva.example'] }],
  [{ noIndex: 'TRUE' }, { noIndex: true }],
])('%j means %j', (written, settings) => {
  expect(settingsOf(written)).toMatchObject(settings);
});

test.each([
  [{ delay: '5' }, '--delay: "5" is not a duration'],
  [{ delay: '5 weeks' }, 'is not a duration'],
  [{ timeout: '0' }, 'out of range'],
  [{ maxPages: '1.5' }, 'not a whole number'],
  [{ waitFor: 'main[' }, 'not a CSS selector'],
  [{ waitFor: '//div' }, 'not a CSS selector'],
  [{ scope: 'site' }, 'not one of prefix, host, domain, all'],
  [{ allowPrivate: ['10.0.0.0/99'] }, 'not an address range'],
  [{ userAgent: ['a\r\nX-Injected: 1'] }, 'not a line of plain ASCII'],
  [{ window: '01:00-06:00 Mars/Base' }, 'not a time zone'],
])('%j is refused', (written, message) => {
  expect(() => settingsOf(written)).toThrow(message);
});

test('a list in a variable is split at white space or is JSON, and an empty variable is unset', () => {
  const env = { WEFT_SEEDS: ' a.example\n[::1]:80 ', WEFT_EXCLUDE: '["/my docs/*"]', WEFT_MAX_PAGES: ' ' };
  expect(givenOptions(CRAWL_OPTIONS, {}, env)).toEqual({ seeds: ['a.example', '[::1]:80'], exclude: ['/my docs/*'] });
  expect(() => givenOptions(CRAWL_OPTIONS, {}, { WEFT_RETRIES: 'many' })).toThrow('WEFT_RETRIES: "many"');
});

const AGENT = 'Mozilla/5.0 (compatible; TideBot/1.0)';

test.each([
  ['userAgent', AGENT, [AGENT]],
  ['userAgent', `${AGENT}\r\n\r\n  other/2.0 (x)`, [AGENT, 'other/2.0 (x)']],
  ['userAgent', JSON.stringify([AGENT, 'other']), [AGENT, 'other']],
  ['exclude', '/a/* *.pdf re:b$ https://c.example/*', ['/a/*', '*.pdf', 're:b$', 'https://c.example/*']],
  ['include', '/my docs/* *annual report* re:a  b', ['/my docs/*', '*annual report*', 're:a  b']],
  ['plugins', './a.js b.mjs weft-c @d/e ./f /g', ['./a.js', 'b.mjs', 'weft-c', '@d/e', './f', '/g']],
  ['plugins', '/home/My Plug Ins/a.js weft-b', ['/home/My Plug Ins/a.js', 'weft-b']],
  ['seeds', 'http://a.example/my docs/ b.example/c intranet', ['http://a.example/my docs/', 'b.example/c', 'intranet']],
])('the variable for %s, set to %j, keeps the spaces inside an item', (key, value, items) => {
  expect(givenOptions(CRAWL_OPTIONS, {}, { [variableOf(key)]: value })).toEqual({ [key]: items });
});

test('a resume keeps omitted options, takes a new pace, and refuses another scope', () => {
  const stored = resumeOptions('c', undefined, { delay: '1s', maxPages: 5, exclude: ['/a', '/b'] });
  expect(resumeOptions('c', stored, { delay: '2s', exclude: ['/b', '/a'] })).toMatchObject({
    delay: '2s',
    maxPages: 5,
  });
  expect(() => resumeOptions('c', stored, { scope: 'all' })).toThrow(/--scope host.*--name.*--fresh/);
  expect(resumeOptions('c', stored, { maxDepth: 2, exclude: ['/a'] })).toMatchObject({ maxDepth: 2, exclude: ['/a'] });
});

test('sitemaps are read by default, unless a depth or page limit was given', () => {
  const reads = [{}, { maxDepth: 2 }, { maxPages: 9 }, { maxPages: 9, sitemaps: 'on' }, { sitemaps: 'off' }];
  expect(reads.map((options) => readsSitemaps(settingsOf(options)))).toEqual([true, false, false, true, false]);
});

test.each([
  ['01:00-06:00 Asia/Shanghai', '2026-01-01T17:00:00Z', 0],
  ['01:00-06:00 Asia/Shanghai', '2026-01-01T16:30:00Z', 30],
  ['01:00-06:00 Asia/Shanghai', '2026-01-01T22:00:00Z', 19 * 60],
  ['22:00-02:00 UTC', '2026-01-01T00:30:00Z', 0],
  ['22:00-02:00 UTC', '2026-01-01T21:00:00Z', 60],
  ['18:00-24:00 Europe/Paris', '2026-07-01T21:59:00Z', 0],
])('the window %s, at %s, opens in %i minutes', (window, now, minutes) => {
  expect(opensInMs(settingsOf({ window }).window, Date.parse(now))).toBe(minutes * 60_000);
});
