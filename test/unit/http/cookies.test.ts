import { validateHeaderValue } from 'node:http';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Jar } from '../../../libs/http/cookies/index.ts';

const site = 'https://www.site.example/';

/** The jar that another worker would load after these cookies were set. */
function after(url, ...setCookies) {
  const jar = new Jar({});
  jar.take(url, setCookies);
  return new Jar(jar.changes());
}

afterEach(() => vi.useRealTimers());

test.each([
  [site, 'a=1', site, 'a=1'],
  [site, 'a=1', 'https://sub.www.site.example/', undefined],
  [site, 'a=1; Domain=.Site.example', 'https://shop.site.example/', 'a=1'],
  [site, 'a=1; Domain=other.example', 'https://other.example/', undefined],
  ['https://a.co.uk/', 'a=1; Domain=co.uk', 'https://a.co.uk/', undefined],
  ['https://a.github.io/', 'a=1; Domain=github.io', 'https://b.github.io/', undefined],
  [`${site}dir/page`, 'a=1', `${site}dir/other`, 'a=1'],
  [`${site}dir/page`, 'a=1', `${site}directory`, undefined],
  [site, 'a=1; Secure', 'http://www.site.example/', undefined],
  ['http://www.site.example/', 'a=1; Secure', site, undefined],
  ['http://localhost:81/', 'a=1; Secure; Domain=localhost', 'http://localhost:82/', 'a=1'],
  ['http://127.0.0.1/', 'a=1; Domain=127.0.0.1', 'http://127.0.0.1/', 'a=1'],
  ['http://127.0.0.1/', 'a=1; Domain=0.0.1', 'http://127.0.0.1/', undefined],
  ['http://[::1]/', 'a=1', 'http://[::1]/', 'a=1'],
  [site, '__Host-a=1; Secure; Path=/', site, '__Host-a=1'],
  [site, '__Host-a=1; Secure; Domain=site.example', site, undefined],
  [site, '__Secure-a=1', site, undefined],
  ['http://intranet/', 'a=1; Domain=intranet', 'http://intranet/', 'a=1'],
  [`${site}caf%C3%A9/a`, 'a=1', `${site}caf%C3%A9/b`, 'a=1'],
  [site, 'a=1; Path=/a%20b', `${site}a%20b/c`, 'a=1'],
  [site, 'bare', site, 'bare'],
  [site, 'a b="c d"', site, 'a b="c d"'],
  [site, 'a=voil\xc3\xa0', site, 'a=voil\xc3\xa0'],
  [site, 'a=b\x01c', site, undefined],
  [site, `a=${'x'.repeat(4096)}`, site, undefined],
  [site, 'a=1; Expires=never', site, 'a=1'],
])('from %s, %j gives %s the header %j', (from, setCookie, to, header) => {
  expect(after(from, setCookie).header(to)).toBe(header);
});

test('longer paths go first, then older cookies', () => {
  const jar = new Jar({});
  jar.take(site, ['z=1', 'a=2', 'p=3; Path=/p']);
  const stored = Object.entries(jar.changes());
  expect(new Jar(Object.fromEntries(stored.reverse())).header(`${site}p`)).toBe('p=3; z=1; a=2');
});

test('the stored form has an absolute expiry', () => {
  vi.setSystemTime(1000);
  const jar = new Jar({});
  jar.take(site, ['a=1; Max-Age=5; Secure; Domain=site.example']);
  expect(jar.changes()).toEqual({ 'site.example / a': '{"v":"1","c":1000,"e":6000,"s":1,"d":1}' });
  vi.setSystemTime(6000);
  expect(jar.header(site)).toBeUndefined();
  expect(new Jar(jar.changes()).changes()).toEqual({ 'site.example / a': null });
});

test('only what changed is written back', () => {
  const jar = after(site, 'same=1', 'gone=1', 'old=1');
  jar.take(site, ['same=1', 'gone=; Max-Age=0', 'old=; Expires=Thu, 01 Jan 1970 00:00:00 GMT', 'never=; Max-Age=0']);
  expect(jar.changes()).toEqual({ 'www.site.example / gone': null, 'www.site.example / old': null });
});

test('the oldest cookies make way past 180', () => {
  const jar = after(site, ...Array.from({ length: 180 }, (_, n) => `c${n}=1`));
  jar.take(site, ['new=1']);
  expect(jar.header(site).split('; ')).toHaveLength(180);
  expect(jar.changes()['www.site.example / c0']).toBeNull();
});

test("a login's cookies are overlaid with the fields of its own session", () => {
  const cookies = { 'site.example / id': '{"v":"1","c":1,"s":1,"d":1}', 'www.site.example / gone': '{"v":"1","c":2}' };
  const stored = {
    '#2.f www.site.example / gone': '',
    '#2.f www.site.example / more': '{"v":"2","c":3}',
    '#1.f site.example / id': '{"v":"earlier","c":1}',
    '#2.f [::1] / six': '{"v":"6","c":4}',
  };
  const jar = new Jar(stored, { session: 2, source: 'f', cookies });
  expect(jar.header(site)).toBe('id=1; more=2');
  expect(jar.header('http://[::1]/')).toBe('six=6');
  expect(jar.changes()).toEqual({ '#1.f site.example / id': null });
});

test('damaged fields are dropped', () => {
  const jar = new Jar({ 'h / a': 'junk', 'h / b': 'null', 'h / c': '{"v":"a\\r\\nb","c":1}' });
  expect(jar.changes()).toEqual({ 'h / a': null, 'h / b': null, 'h / c': null });
});

test('whatever is set, the header can be sent', () => {
  const headers = fc.array(fc.string({ unit: fc.constantFrom(...'a=; \t\r\n\0\x7f\xe9\xa0中"', 'Path=/') }));
  const isSendable = (setCookies) => validateHeaderValue('cookie', after(site, ...setCookies).header(site) ?? '');
  fc.assert(fc.property(headers, isSendable), { seed: 1, numRuns: 300 });
});
