import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { UsageError } from '../../../libs/base/index.ts';
import { DnsResolver } from '../../../libs/http/fetch/dns.ts';
import { createFetcher } from '../../../libs/http/fetch/index.ts';
import { readLocalNames } from '../../../libs/http/fetch/local-names.ts';
import { parseNameServer } from '../../../libs/http/index.ts';
import { nameServer } from '../../support/dns.ts';
import { ok, rawServer, testFetcher } from '../../support/raw-server.ts';
import { scratchFolder } from '../../support/stored.ts';

const zoneServer = (zone, ttl = 300) => nameServer((name) => zone[name], { ttl });

function resolverOn({ dns }, local = { hosts: new Map(), searchDomains: [], ndots: 1 }) {
  const resolver = new DnsResolver(dns, local);
  onTestFinished(() => resolver.close());
  return (name) => resolver.resolve(name).catch((fault) => fault.reason);
}

test.each([
  [{ 6: ['::1'] }, ['::1']],
  [{ 4: ['127.0.0.1'], 6: 'silent' }, ['127.0.0.1']],
  [{ 4: ['127.0.0.1'], 6: 'fail' }, ['127.0.0.1']],
  [{ 4: 'fail', 6: ['::1'] }, ['::1']],
  [{ 4: 'fail' }, 'dns-error'],
  [{ 6: 'fail' }, 'dns-error'],
  [{}, 'no-such-host'],
  [undefined, 'no-such-host'],
])('records %j resolve to %j', async (records, expected) => {
  expect(await resolverOn(await zoneServer({ 'a.test': records }))('a.test')).toEqual(expected);
});

test('look-ups are shared and cached, absence too', async () => {
  const server = await zoneServer({ 'a.test': { 4: ['127.0.0.1'] } });
  const resolve = resolverOn(server);
  for (const name of ['a.test', 'a.test', 'b.test', 'b.test']) await Promise.all([resolve(name), resolve(name)]);
  expect(server.asked).toEqual(['a.test', 'b.test']);
});

test('a slow name is waited for, also by a resolver that has had only quick answers', async () => {
  const resolve = resolverOn(await nameServer((name) => ({ 4: ['127.0.0.1'], delayMs: name === 'slow.test' && 2500 })));
  for (let count = 0; count < 10; count++) await resolve(`quick${count}.test`);
  expect(await resolve('slow.test')).toEqual(['127.0.0.1']);
});

test('an answer lasts for its TTL', async () => {
  const zone = { 'a.test': { 4: ['127.0.0.1'] } };
  const resolve = resolverOn(await zoneServer(zone, 0));
  expect(await resolve('a.test')).toEqual(['127.0.0.1']);
  zone['a.test'][4] = ['127.0.0.2'];
  await expect.poll(() => resolve('a.test'), { timeout: 60_000 }).toEqual(['127.0.0.2']);
});

test('the hosts file, localhost and search domains work', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'weft-dns-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'hosts'), '# 127.0.0.9 wiki\n127.0.0.2\tWiki wiki.test # ours\r\n::1 wiki\n');
  writeFileSync(join(folder, 'resolv.conf'), 'domain old.test\nsearch one.test two.test\n');
  const at = (last) => ({ 4: [`127.0.0.${last}`] });
  const server = await zoneServer({ 'db.two.test': at(3), demo: at(4), 'a.b.one.test': at(5) });
  const resolve = resolverOn(server, readLocalNames(join(folder, 'hosts'), join(folder, 'resolv.conf')));
  expect(await Promise.all(['wiki', 'app.localhost', 'db', 'demo', 'a.b', 'db.'].map(resolve))).toEqual([
    ['127.0.0.2', '::1'],
    ['127.0.0.1', '::1'],
    ['127.0.0.3'],
    ['127.0.0.4'],
    ['127.0.0.5'],
    'no-such-host',
  ]);
});

test.each([
  ['', ['127.0.0.2', '127.0.0.3']],
  ['options ndots:0', ['127.0.0.1', '127.0.0.3']],
  ['options ndots:0\noptions edns0 ndots:5', ['127.0.0.2', '127.0.0.4']],
])('%j in resolv.conf decides whether a name or a search domain comes first', async (options, expected) => {
  const file = join(await scratchFolder(), 'resolv.conf');
  writeFileSync(file, `search one.test\n${options}\n`);
  const zone = { db: '127.0.0.1', 'db.one.test': '127.0.0.2', 'a.b': '127.0.0.3', 'a.b.one.test': '127.0.0.4' };
  const resolve = resolverOn(await zoneServer(zone), readLocalNames('', file));
  expect((await Promise.all(['db', 'a.b'].map(resolve))).flat()).toEqual(expected);
});

test('slow names hold up no other, and addresses are tried in turn', async () => {
  const site = await rawServer((socket) => socket.write(ok('hello')));
  const slow = Array.from({ length: 20 }, (_, n) => `slow${n}.test`);
  const { dns } = await zoneServer({
    ...Object.fromEntries(slow.map((name) => [name, { 4: 'silent', 6: 'silent' }])),
    'a.test': { 4: ['127.0.0.2', '127.0.0.1'] },
    'dead.test': { 4: ['127.0.0.2'] },
  });
  const { get } = testFetcher({ dns });
  const fetchFrom = (name, request) => get(`http://${name}:${site.port}/`, request);
  const turn = new AbortController();
  const pending = slow.map((name) => fetchFrom(name, { signal: turn.signal }));
  expect(await fetchFrom('a.test')).toMatchObject({ status: 200, address: '127.0.0.1' });
  turn.abort();
  expect(new Set((await Promise.all(pending)).map(({ reason }) => reason))).toEqual(new Set(['aborted']));
  expect(await fetchFrom('dead.test')).toMatchObject({ reason: 'connection-failed' });
  expect(await fetchFrom(slow[0], { timeoutMs: 50 })).toMatchObject({ reason: 'timeout' });
  const refusing = { allows: (address) => address === '127.0.0.2' };
  expect(await fetchFrom('a.test', refusing)).toMatchObject({ reason: 'connection-failed' });
  expect(site.connections).toBe(1);
});

test('addressOf gives the first address, from the cache that fetches use', async () => {
  const server = await nameServer((name) =>
    name === 'a.test' ? { 4: ['127.0.0.2', '127.0.0.3'], delayMs: 20 } : undefined,
  );
  const fetcher = createFetcher({ dns: server.dns.map(parseNameServer) });
  onTestFinished(() => fetcher.close());
  const found = await Promise.all(['a.test', 'gone.test.', '[::1]'].map(fetcher.addressOf));
  expect(found).toEqual(['127.0.0.2', undefined, '::1']);
  const request = { url: 'http://a.test/', headers: {}, timeoutMs: 60_000, allows: () => false };
  expect(await fetcher.fetch(request)).toMatchObject({ reason: 'private-address' });
  expect(server.asked.filter((name) => name === 'a.test')).toHaveLength(1);
});

test('a name server is an address with an optional port', () => {
  const parsed = ['127.0.0.1', ' 127.0.0.1:5353', '::1', '[::1]', '[::1]:54'].map(parseNameServer);
  expect(parsed).toEqual(['127.0.0.1:53', '127.0.0.1:5353', '[::1]:53', '[::1]:53', '[::1]:54']);
  for (const bad of ['', 'dns.test', '127.0.0.1:', '127.0.0.1:0', '127.0.0.1:65536', '127.1', 'udp://127.0.0.1']) {
    expect(() => parseNameServer(bad), bad).toThrow(UsageError);
  }
});
