import { expect, test } from 'vitest';
import { UsageError } from '../../../libs/base/index.ts';
import { createProxyChooser, parseProxy } from '../../../libs/http/index.ts';

test.each([
  [' Proxy.test:3128 ', 'http://proxy.test:3128'],
  ['ada:pw@proxy.test', 'http://ada:pw@proxy.test:80'],
  ['HTTPS://proxy.test/', 'https://proxy.test:443'],
  ['socks5://ada:p@ss@Proxy.test', 'socks5://ada:p%40ss@proxy.test:1080'],
  ['socks5h://[::1]:9050', 'socks5h://[::1]:9050'],
])('%j is the proxy %s', (text, proxy) => {
  expect([parseProxy(text), parseProxy(proxy)]).toEqual([proxy, proxy]);
});

test.each([
  '',
  'socks4://ada:hunter2@proxy.test',
  'http://ada:hunter2@proxy.test:99999',
  'http://ada:12/hunter2@proxy.test',
  'http://ada:12#hunter2@proxy.test',
  'proxy.test:8080:ada:hunter2',
  'socks5://ada:hunter2@',
  'http://a.test,b.test',
  `socks5://ada:${'hunter2'.repeat(40)}@proxy.test`,
])('%j is refused without its password', (text) => {
  expect(() => parseProxy(text)).toThrow(UsageError);
  expect(() => parseProxy(text)).not.toThrow(/hunter2/);
});

test('a host keeps its proxy, whatever the order, and when another proxy is taken away', () => {
  const proxies = ['http://a.test:1', 'http://b.test:1', 'socks5://c.test:1'];
  const choices = (list, url) =>
    Array.from({ length: 300 }, (_, n) => url(n)).map(createProxyChooser(list, { no_proxy: '*' }));
  const chosen = choices(proxies, (n) => `https://site${n}.test/`);
  expect(choices(proxies.toReversed(), (n) => `http://site${n}.test:81/page`)).toEqual(chosen);
  for (const proxy of proxies) expect(chosen.filter((each) => each === proxy).length).toBeGreaterThan(70);
  const fewer = choices(proxies.slice(1), (n) => `https://site${n}.test/`);
  expect(new Set(chosen.filter((proxy, n) => proxy !== fewer[n]))).toEqual(new Set([proxies[0]]));
});

test.each([
  [{}, undefined, undefined],
  [{ http_proxy: 'a:1', HTTP_PROXY: 'b:1' }, 'http://a:1', undefined],
  [{ https_proxy: '', HTTPS_PROXY: 'b:1', ALL_PROXY: 'socks5://c:1' }, 'socks5://c:1', 'http://b:1'],
])('the variables %j give %s and %s', (env, ...expected) => {
  expect(['http://site.test/', 'https://site.test/'].map(createProxyChooser([], env))).toEqual(expected);
});

test('no_proxy and loopback go direct', () => {
  const NO_PROXY = 'A.test, .b.test *.c.test,d.test:443,10.0.0.0/8,[fd00::1]:81,fd01::/16,bücher.test,1.2.3.4/99,.';
  const choose = createProxyChooser([], { all_proxy: 'p:1', NO_PROXY });
  const isDirect = (host) => !choose(new URL(`https://${host}`).href);
  const direct = 'a.test x.a.test. b.test x.c.test d.test 10.1.2.3 [fd00::1]:81 [fd01::5] bücher.test';
  expect(`${direct} localhost x.localhost 127.0.0.9 [::1]`.split(' ').filter((host) => !isDirect(host))).toEqual([]);
  expect('xa.test d.test:81 11.0.0.1 [fd00::1] 1.2.3.4 other.test'.split(' ').filter(isDirect)).toEqual([]);
  expect(createProxyChooser([], { all_proxy: 'p:1', no_proxy: '*' })('http://a.test/')).toBeUndefined();
});

test('a bad variable is named', () => {
  expect(() => createProxyChooser([], { HTTPS_PROXY: 'ftp://proxy.test' })).toThrow(/^The variable HTTPS_PROXY /);
});
