import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { certificate } from '../../support/certificate.ts';
import { nameServer } from '../../support/dns.ts';
import { brokenProxy, httpProxy, socksProxy } from '../../support/proxy.ts';
import { ok, rawServer, testFetcher } from '../../support/raw-server.ts';
import { scratchFolder } from '../../support/stored.ts';

const hello = (socket) => socket.write(ok('hello'));
const auth = 'ada:s3cr@t/é:%';
const starters = {
  http: httpProxy,
  socks5: (options) => socksProxy({ ...options, scheme: 'socks5' }),
  socks5h: socksProxy,
};
const blamed = (proxy) => ({
  reason: 'connection-failed',
  byProxy: true,
  detail: expect.stringContaining(`://127.0.0.1:${proxy.port} `),
});

async function namedFetcher() {
  const zone = { 'a.test': '127.0.0.1', 'two.test': { 4: ['127.0.0.1', '127.0.0.9'] }, 'mute.test': 'silent' };
  return testFetcher({ dns: (await nameServer((name) => zone[name])).dns });
}

describe.each(Object.keys(starters))('through %s', (kind) => {
  const start = starters[kind];

  test.each(['http', 'https'])('%s is fetched on one connection, and the credentials go no further', async (scheme) => {
    const site = await rawServer(hello, { tls: scheme === 'https' ? certificate : undefined });
    const [proxy, { get }] = [await start({ auth }), await namedFetcher()];
    const url = `${scheme}://a.test:${site.port}/p?q=$&`;
    for (const _ of [1, 2]) {
      const { body, requestHead } = await get(url, { proxy: proxy.url, insecure: true });
      expect(String(body)).toBe('hello');
      expect(String(requestHead)).toMatch(/^GET \/p\?q=\$& HTTP\/1.1\r\nHost: a.test:/);
      expect(requestHead + site.requests.join()).not.toMatch(/authorization/i);
    }
    const viaHttp = scheme === 'http' ? [`GET ${url}`, `GET ${url}`] : [`CONNECT a.test:${site.port}`];
    const viaSocks = [`SOCKS ${kind === 'socks5' ? '127.0.0.1' : 'a.test'}:${site.port}`];
    expect(proxy.requests).toEqual(kind === 'http' ? viaHttp : viaSocks);
    expect(proxy.connections).toBe(1);
  });

  test.each(['http', 'https'])('a dead proxy or a wrong password is not blamed on an %s site', async (scheme) => {
    const [site, proxy, { get }] = [await rawServer(hello), await start({ auth }), testFetcher()];
    const ask = (through) => get(site.url.replace('http', scheme), { proxy: through });
    const results = [await ask(proxy.url.replace('ada', 'bob')), await ask(proxy.url.replace(/ada.*@/, ''))];
    proxy.stop();
    results.push(await ask(proxy.url));
    expect(results).toMatchObject([blamed(proxy), blamed(proxy), blamed(proxy)]);
    expect(results.map(({ detail }) => /refuses|wants|reached/.exec(detail)?.[0])).toEqual([
      'refuses',
      'wants',
      'reached',
    ]);
    expect(JSON.stringify(results)).not.toContain('s3cr');
    expect(site.connections).toBe(0);
  });

  test.each(['http', 'https'])('an %s site that is down keeps its own reason', async (scheme) => {
    const [site, { get }] = [
      await rawServer(() => {}, { tls: scheme === 'https' ? certificate : undefined }),
      await namedFetcher(),
    ];
    const [proxy, gone] = [await start({ resolve: () => undefined }), await httpProxy()];
    gone.stop();
    const results = [
      await get(`${scheme}://127.0.0.1:${gone.port}/`, { proxy: proxy.url }),
      await get(`${scheme}://gone.test/`, { proxy: proxy.url }),
      await get(`${scheme}://${'a.'.repeat(150)}test/`, { proxy: proxy.url }),
      await get(site.url, { proxy: proxy.url, timeoutMs: 100, insecure: true }),
    ];
    expect(results.map(({ reason }) => reason)).toEqual([
      'connection-failed',
      'no-such-host',
      'no-such-host',
      'timeout',
    ]);
    expect(results.filter(({ byProxy }) => byProxy)).toEqual([]);
  });

  test('the guard judges the site, on a reused connection too, and not the proxy', async () => {
    const [site, proxy, { get }] = [
      await rawServer(hello, { host: '127.0.0.2' }),
      await start({}),
      await namedFetcher(),
    ];
    expect(await get(site.url, { proxy: proxy.url, allows: (each) => each === '127.0.0.2' })).toMatchObject({
      status: 200,
    });
    for (const url of [site.url, `http://a.test:${site.port}/`, `http://localhost:${site.port}/`]) {
      expect(await get(url, { proxy: proxy.url, allows: () => false })).toMatchObject({ reason: 'private-address' });
    }
    expect(proxy.requests).toHaveLength(1);
  });
});

test('a name that only the proxy knows is left to it, unless it is a private kind of name', async () => {
  const [site, proxy, { get }] = [await rawServer(hello), await httpProxy(), await namedFetcher()];
  const ask = async (host, allows, timeoutMs = 60_000) => {
    const { status, reason } = await get(`http://${host}:${site.port}/`, { proxy: proxy.url, allows, timeoutMs });
    return status ?? reason;
  };
  expect(await ask('far.test', () => false)).toBe(200);
  expect(await ask('mute.test', () => false, 4500)).toBe(200);
  expect(await ask('wiki.internal', () => true)).toBe(200);
  expect(await ask('wiki.internal', () => false)).toBe('private-address');
  expect(await ask('wiki', () => false)).toBe('private-address');
  expect(await ask('two.test', (address) => address === '127.0.0.1')).toBe('private-address');
});

test('connections never cross proxies', async () => {
  const [site, first, second, { get }] = [
    await rawServer(hello),
    await socksProxy(),
    await socksProxy(),
    testFetcher(),
  ];
  for (const proxy of [first.url, second.url, undefined, first.url, second.url, undefined])
    await get(site.url, { proxy });
  expect([first.connections, second.connections, site.connections, site.requests.length]).toEqual([1, 1, 3, 6]);
});

test("a POST's body passes, and a site's own 502 is a response", async () => {
  const site = await rawServer((socket) => socket.write('HTTP/1.1 502 Bad\r\nContent-Length: 0\r\n\r\n'));
  const request = { proxy: (await httpProxy({ auth })).url, method: 'POST', body: Buffer.from('a=1') };
  expect(await testFetcher().get(site.url, request)).toMatchObject({ status: 502 });
  expect(site.requests[0]).toMatch(/^POST \/ .*content-length: 3/is);
});

test('a proxy that is silent, hangs up or talks nonsense is blamed', async () => {
  const [site, { get }] = [await rawServer(hello), testFetcher()];
  const faults = [() => {}, (socket) => socket.destroy(), (socket) => socket.write('SSH-2.0-nonsense\r\n\r\n')];
  async function check(kind, fault, scheme) {
    const proxy = await brokenProxy(kind, fault);
    expect(await get(site.url.replace('http', scheme), { proxy: proxy.url, timeoutMs: 300 })).toMatchObject(
      blamed(proxy),
    );
  }
  await Promise.all(
    ['http', 'https', 'socks5'].flatMap((kind) =>
      faults.flatMap((fault) => ['http', 'https'].map((scheme) => check(kind, fault, scheme))),
    ),
  );
});

test.each([1, 2])('an abort closes connection %i to a silent proxy', async (nth) => {
  const [site, turn, sockets] = [await rawServer(hello), new AbortController(), []];
  const proxy = await brokenProxy('socks5', (socket) =>
    sockets.push(socket) === nth ? turn.abort() : socket.destroy(),
  );
  expect(await testFetcher().get(site.url, { proxy: proxy.url, signal: turn.signal })).toMatchObject({
    reason: 'aborted',
  });
  await expect.poll(() => sockets.every((socket) => socket.destroyed), { timeout: 60_000 }).toBe(true);
});

test('an https proxy is used only if its certificate is trusted', async () => {
  const [plain, secured] = [await rawServer(hello), await rawServer(hello, { tls: certificate })];
  const proxy = await httpProxy({ auth, tls: certificate });
  expect(await testFetcher().get(plain.url, { proxy: proxy.url, insecure: true })).toMatchObject(blamed(proxy));
  expect(proxy.requests).toEqual([]);

  const authority = join(await scratchFolder(), 'ca.pem');
  await writeFile(authority, certificate.cert);
  const contents = `import { createFetcher } from './libs/http/fetch/index.ts';
    const fetcher = createFetcher();
    const request = { proxy: '${proxy.url}', headers: {}, timeoutMs: 60000, maxBodySize: 99, allows: () => true };
    for (const url of ['${plain.url}', '${secured.url}']) console.log(String((await fetcher.fetch({ url, ...request })).body));
    await fetcher.close();`;
  const bundling = { bundle: true, write: false, format: 'esm', platform: 'node', packages: 'external' };
  const { outputFiles } = await build({ stdin: { contents, resolveDir: process.cwd() }, ...bundling });
  const running = promisify(execFile)(process.execPath, ['--input-type=module'], {
    env: { NODE_EXTRA_CA_CERTS: authority },
  });
  running.child.stdin.end(outputFiles[0].text);
  expect((await running).stdout).toBe('hello\nhello\n');
  expect(proxy.requests).toEqual([`GET ${plain.url}`, `CONNECT 127.0.0.1:${secured.port}`]);
});
