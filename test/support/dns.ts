import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import ipaddr from 'ipaddr.js';
import { onTestFinished } from 'vitest';

/**
 * A loopback name server for one test. `answer(name)` gives, or promises, an address; undefined for NXDOMAIN; 'silent';
 * 'fail'; or `{ 4, 6, delayMs }`, where a family has a list of addresses, 'silent' or 'fail'.
 * A concurrent test passes its context's `onTestFinished`.
 */
export async function nameServer(answer, { ttl = 300, onTestFinished: atEnd = onTestFinished } = {}) {
  const asked = [];
  let isOpen = true;
  const server = createSocket({ type: 'udp4', recvBufferSize: 1 << 22 }).on('message', async (query, from) => {
    const labels = [];
    let at = 12;
    for (; query[at]; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    const name = labels.join('.').toLowerCase();
    const type = query[at + 2];
    if (type === 1) asked.push(name);
    const entry = entryOf(await answer(name));
    if (entry?.delayMs) await sleep(entry.delayMs, undefined, { ref: false });
    const found = entry?.[type === 1 ? 4 : 6] ?? [];
    if (found === 'silent' || !isOpen) return;
    const records = (found === 'fail' ? [] : found).map((address) => {
      const bytes = ipaddr.parse(address).toByteArray();
      return [0xc0, 12, 0, type, 0, 1, 0, 0, ttl >> 8, ttl & 255, 0, bytes.length, ...bytes];
    });
    const code = found === 'fail' ? 2 : entry ? 0 : 3;
    const head = [query[0], query[1], 0x81, 0x80 + code, 0, 1, 0, records.length, 0, 0, 0, 0];
    server.send(Buffer.from([...head, ...query.subarray(12, at + 5), ...records.flat()]), from.port, from.address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  atEnd(() => {
    isOpen = false;
    server.close();
  });
  const address = `127.0.0.1:${server.address().port}`;
  return { address, dns: [address], asked };
}

function entryOf(answer) {
  if (typeof answer !== 'string') return answer;
  if (answer === 'silent' || answer === 'fail') return { 4: answer, 6: answer };
  return { [answer.includes(':') ? 6 : 4]: [answer] };
}
