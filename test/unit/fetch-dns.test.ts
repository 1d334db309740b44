import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { expect, onTestFinished, test } from 'vitest';
import { Resolver } from '../../libs/fetch/dns.ts';
import { readLocalNames } from '../../libs/fetch/names.ts';
import { ok, rawServer, testFetcher } from '../support/raw-server.ts';

/** A name server whose zone gives each name `{ 4, 6 }`: a list of addresses, 'silent' or 'fail'. */
async function nameServer(zone, ttl = 300) {
  const asked = [];
  const server = createSocket('udp4').on('message', (query, from) => {
    const labels = [];
    let at = 12;
    for (; query[at]; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    const name = labels.join('.').toLowerCase();
    const type = query[at + 2];
    if (type === 1) asked.push(name);
    const entry = zone[name]?.[type === 1 ? 4 : 6] ?? [];
    if (entry === 'silent') return;
    const records = (entry === 'fail' ? [] : entry).map((address) => {
      const bytes = ipaddr.parse(address).toByteArray();
      return [0xc0, 12, 0, type, 0, 1, 0, 0, ttl >> 8, ttl & 255, 0, bytes.length, ...bytes];
    });
    const code = entry === 'fail' ? 2 : zone[name] ? 0 : 3;
    const head = [query[0], query[1], 0x81, 0x80 + code, 0, 1, 0, records.length, 0, 0, 0, 0];
    server.send(Buffer.from([...head, ...query.subarray(12, at + 5), ...records.flat()]), from.port, from.address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { dns: [`127.0.0.1:${server.address().port}`], asked };
}

function resolverOn({ dns }, local = { hosts: new Map(), searchDomains: [] }) {
  const resolver = new Resolver(dns, local);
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
  expect(await resolverOn(await nameServer({ 'a.test': records }))('a.test')).toEqual(expected);
});

test('look-ups are shared and cached, absence too', async () => {
  const server = await nameServer({ 'a.test': { 4: ['127.0.0.1'] } });
  const resolve = resolverOn(server);
  for (const name of ['a.test', 'a.test', 'b.test', 'b.test']) await Promise.all([resolve(name), resolve(name)]);
  expect(server.asked).toEqual(['a.test', 'b.test']);
});

test('an answer lasts for its TTL', async () => {
  const zone = { 'a.test': { 4: ['127.0.0.1'] } };
  const resolve = resolverOn(await nameServer(zone, 0));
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
  const server = await nameServer({ 'db.two.test': at(3), demo: at(4), 'a.b.one.test': at(5) });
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

test('slow names hold up no other, and addresses are tried in turn', async () => {
  const site = await rawServer((socket) => socket.write(ok('hello')));
  const slow = Array.from({ length: 20 }, (_, n) => `slow${n}.test`);
  const { dns } = await nameServer({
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
