import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { locationOf, retryAfterMs } from '../../../libs/http/fetch/index.ts';
import { ok, rawServer, testFetcher } from '../../support/raw-server.ts';

const start = 'HTTP/1.1 200 OK\r\n';
const five = 'Content-Length: 5\r\n\r\nhello';
const chunked = `${start}Transfer-Encoding: chunked\r\n\r\n`;

async function answered(text, request = {}, send = (socket) => socket.end(text, 'latin1')) {
  const site = await rawServer(send);
  const result = await testFetcher().get(site.url, request);
  return { ...result, head: result.head?.toString('latin1'), body: result.body?.toString('latin1') };
}

const dripped = (text) =>
  answered(text, {}, async (socket) => {
    for (const byte of text) await tick(socket.write(byte, 'latin1'));
    socket.end();
  });

test.each(
  Object.entries({
    'bare line feeds': 'HTTP/1.1 200 OK\nContent-Length: 5\n\nhello',
    'mixed line ends': `${start}Content-Length: 5\n\r\nhello`,
    'no reason': `HTTP/1.1 200\r\n${five}`,
    'an odd status line': `http/2  200\tTr\xe8s bien\r\n${five}`,
    'junk before the status line': `\xef\xbb\xbf\r\n\r\n${start}${five}`,
    'informational heads': `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early\r\nLink: </a>\r\n\r\n${start}${five}`,
    'junk lines': `${start} stray\r\nno colon\r\n: x\r\nbad name: x\r\n${five}`,
    'empty and odd values': `${start}A:\r\nB: \t\r\nConnection:\r\nKeep-Alive: x\r\n__proto__: 1\r\nContent-Length:\t5\t\r\n\r\nhello`,
    'an odd Connection header': `${start}Connection: close\t, \xe9;\r\nProxy-Connection: ,\r\n${five}`,
    'a second response': `${start}${five}${ok('more')}`,
    'a space before the colon': `${start}Content-Length : 5\r\n\r\nhello world`,
    'a repeated length': `${start}Content-Length: 5, 5\r\n${five}`,
    'lengths that disagree': `${start}Content-Length: 2\r\n${five}`,
    'a bad length': `${start}Content-Length: -1\r\n\r\nhello`,
    'bytes after the body': `${start}${five}\r\n<!-- 0.02 s -->`,
    'HTTP/1.0': 'HTTP/1.0 200 OK\r\n\r\nhello',
    'HTTP/1.0 that claims chunks': 'HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nhello',
    'an offer to upgrade': `${start}Upgrade: h2\r\nConnection: Upgrade\r\n${five}`,
    'a made-up transfer coding': `${start}Transfer-Encoding: binary\r\n${five}`,
    'chunks and a length': `${start}Content-Length: 2\r\nTransfer-Encoding: Chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n`,
    'sloppy chunks': `${chunked}2  \nhe\n003;a="b\r\nllo\r\n0 \r\nodd trailer\n\n`,
    'no line after the last chunk': `${chunked}5\r\nhello\r\n0\r\n`,
  }),
)('reads %s, whole or a byte at a time', async (_, text) => {
  const expected = { status: 200, body: 'hello', truncated: null, address: '127.0.0.1' };
  expect(await answered(text)).toMatchObject(expected);
  expect(await dripped(text)).toMatchObject(expected);
});

test('a clean head is archived as it came', async () => {
  const head = 'HTTP/1.1 404 Not here\r\nX-a:1\r\nx-A:  caf\xc3\xa0 \r\nContent-Length: 2\r\n\r\n';
  const response = await answered(`${head}no`);
  expect(response).toMatchObject({ status: 404, head });
  expect(response.headers.get('x-a')).toEqual(['1', 'caf\xc3\xa0']);
});

test('a sloppy head is archived well-formed and true of the body', async () => {
  const fields = 'A : 1\n\t2\njunk\nB: x\x01y\nContent-Length: 9\nTransfer-Encoding: chunked\n';
  const { head, headers } = await answered(`HTTP/1.1 200\n${fields}\n1\r\nx\r\n0\r\n\r\n`);
  expect(head).toBe(
    'HTTP/1.1 200 \r\nA: 1 2\r\nB: x y\r\nX-Weft-Original-Content-Length: 9\r\nX-Weft-Original-Transfer-Encoding: chunked\r\n\r\n',
  );
  expect(headers.get('a')).toEqual(['1 2']);
});

test.each([
  [204, 'GET'],
  [304, 'GET'],
  [200, 'HEAD'],
])('%i to %s has no body, whatever its length', async (status, method) => {
  const response = await answered('', { method }, (socket) =>
    socket.write(`HTTP/1.1 ${status} X\r\nContent-Length: 9\r\n\r\n`),
  );
  expect(response).toMatchObject({ status, body: '', truncated: null });
});

test('a head may be 256 KB and no more', async () => {
  const sized = (size) => `${`${start}A: `.padEnd(size - 4, 'a')}\r\n\r\nhello`;
  expect(await answered(sized(256 * 1024))).toMatchObject({ body: 'hello' });
  expect(await answered(sized(256 * 1024 + 1))).toMatchObject({ reason: 'bad-response' });
  expect(await answered('HTTP/1.1 102 Wait\r\n\r\n'.repeat(20_000))).toMatchObject({ reason: 'bad-response' });
});

test.each([
  ['', { reason: 'connection-lost' }],
  [`${start}A: b\r\n`, { reason: 'connection-lost' }],
  ['HTTP/1.1 302 Found\r\nLocation: /a\r\n', { status: 302, truncated: null }],
  ['SSH-2.0-OpenSSH_9.2\r\n', { reason: 'bad-response' }],
  ['HTTP/1.1 20 OK\r\n\r\n', { reason: 'bad-response' }],
  [`${start}Content-Length: 9\r\n\r\nhello`, { body: 'hello', truncated: 'disconnect' }],
  [`${chunked}9\r\nhello`, { body: 'hello', truncated: 'disconnect' }],
  [`${chunked}5\r\nhello\r\nnonsense\r\n`, { body: 'hello', truncated: 'disconnect' }],
])('%j and a close gives %j', async (text, expected) => expect(await answered(text)).toMatchObject(expected));

test('a body with no length is truncated if the connection is reset', async () => {
  const response = await answered('', {}, async (socket) => {
    socket.write(`${start}\r\nhello`);
    await tick();
    await tick();
    socket.resetAndDestroy();
  });
  expect(response).toMatchObject({ body: 'hello', truncated: 'disconnect' });
});

test('a body is kept to the limit', async () => {
  expect(await answered(ok('hello'), { maxBodySize: 5 })).toMatchObject({ body: 'hello', truncated: null });
  expect(await answered(ok('hello'), { maxBodySize: 4 })).toMatchObject({
    head: `${start}X-Weft-Original-Content-Length: 5\r\n\r\n`,
    body: 'hell',
    truncated: 'length',
  });
  const large = 'abcdefg'.repeat(500_000);
  expect((await answered(ok(large), { maxBodySize: 3e6 })).body === large.slice(0, 3e6)).toBe(true);
});

test('a slow body is kept to the deadline', async () => {
  const response = await answered('', { timeoutMs: 1500 }, (socket) => socket.write(`${start}\r\nhello`));
  expect(response).toMatchObject({ body: 'hello', truncated: 'time' });
});

test('no answer, however mangled, goes unsettled or leaves a socket open', async () => {
  const parts = [
    start,
    chunked,
    five,
    ok('hi'),
    'HTTP/1.1 101 X\r\n',
    '\r\n',
    '\n',
    '0',
    '2',
    'f',
    ' ',
    ':',
    '\0',
    '\xff',
  ];
  let text = '';
  const site = await rawServer((socket) => socket.end(text, 'latin1'));
  const { get } = testFetcher();
  const settles = async (pieces) => {
    text = pieces.join('');
    const { kind, reason } = await get(site.url, { maxBodySize: 20 });
    expect(['response', 'bad-response', 'connection-lost']).toContain(reason ?? kind);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.constantFrom(...parts)), settles), { seed: 1, numRuns: 400 });
  await expect.poll(() => site.open.size, { timeout: 60_000 }).toBe(0);
});

describe('headers', () => {
  const having = (status, fields) => ({ status, headers: new Map(Object.entries(fields).map(([k, v]) => [k, [v]])) });

  test.each([
    [301, '../b', 'http://site.example/b'],
    [308, '/caf\xc3\xa9', 'http://site.example/caf%C3%A9'],
    [302, '/\xd6\xd0?q=\xd6\xd0', 'http://site.example/%D6%D0?q=%D6%D0'],
    [307, '//b\xc3\xbccher.example', 'http://xn--bcher-kva.example/'],
    [302, '', undefined],
    [302, 'http://[', undefined],
    [201, '/b', undefined],
  ])('%i with Location %j leads to %s', (status, location, target) => {
    expect(locationOf(having(status, { location }), 'http://site.example/a/')).toBe(target);
  });

  test.each([
    ['120', 120_000],
    ['1.5', 1500],
    ['Sun, 06 Nov 1994 08:49:37 GMT', 37_000],
    ['Sunday, 06-Nov-94 08:49:37 GMT', 37_000],
    ['Sun Nov  6 08:49:37 1994', 37_000],
    ['Sun, 06 Nov 1994 08:00:00 GMT', 0],
    ['-5', undefined],
    ['soon 1', undefined],
  ])('Retry-After %j is %s ms', (value, ms) => {
    expect(retryAfterMs(having(429, { 'retry-after': value, date: 'Sun, 06 Nov 1994 08:49:00 GMT' }))).toBe(ms);
  });
});
