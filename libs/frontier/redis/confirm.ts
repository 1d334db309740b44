// A Cluster's primaries fail one at a time, each with the writes that its replicas do not have yet. So where a write in
// one partition rests on a write in another, that one is confirmed first.
import { setImmediate } from 'node:timers/promises';
import type { Cluster, Redis } from 'ioredis';
import { messageOf, sleep } from '../../base/index.ts';
import { isOutage, serverOf } from './client.ts';

const WAIT_MS = 2000;
const RETRY_MS = 100;
/** A count of replicas is taken anew after this long. */
const RECOUNT_MS = 250;

/** A connection of its own to one primary, since WAIT holds up all that comes after it. */
class ConfirmingLine {
  readonly node: Redis;
  private replicas = { count: 0, at: -Infinity };
  private latest: Promise<unknown> = Promise.resolve();
  private next: Promise<boolean> | undefined;

  constructor(node: Redis) {
    this.node = node.duplicate().on('error', () => {});
  }

  /** Whether the replicas have all that this connection has had answered so far. Callers share a WAIT. */
  confirm(): Promise<boolean> {
    this.next ??= this.latest.then(async () => {
      await setImmediate();
      this.next = undefined;
      const count = await this.countReplicas();
      return count === 0 || (await this.node.wait(count, WAIT_MS)) >= count;
    });
    this.latest = this.next.catch(() => {});
    return this.next;
  }

  private async countReplicas(): Promise<number> {
    if (performance.now() - this.replicas.at < RECOUNT_MS) return this.replicas.count;
    const info = await this.node.info('replication');
    // A primary that was just deposed has none, and can confirm nothing.
    const count = info.includes('role:master') ? info.split('state=online').length - 1 : 1;
    this.replicas = { count, at: performance.now() };
    return this.replicas.count;
  }
}

const linesOf = new WeakMap<Cluster, Map<string, ConfirmingLine>>();

function lineTo(cluster: Cluster, key: string): ConfirmingLine | undefined {
  const lines = linesOf.get(cluster) ?? new Map<string, ConfirmingLine>();
  if (!linesOf.has(cluster)) {
    linesOf.set(cluster, lines);
    cluster.once('end', () => {
      for (const { node } of lines.values()) node.disconnect();
    });
  }
  const address = serverOf(cluster, key);
  const known = lines.get(address);
  if (known && known.node.status !== 'end') return known;
  const primary = cluster.nodes().find(({ options: { host, port } }) => `${host}:${port}` === address);
  if (!primary || cluster.status !== 'ready') return undefined;
  const line = new ConfirmingLine(primary);
  lines.set(address, line);
  return line;
}

/** Makes a call at the primary of these keys, again if need be, until every replica that is connected there has confirmed it. */
export async function confirmed<Reply>(
  cluster: Cluster,
  keys: readonly string[],
  call: (node: Redis) => Promise<Reply>,
  onLag: () => void,
): Promise<Reply> {
  for (;;) {
    const line = lineTo(cluster, keys[0] ?? '');
    try {
      if (line) {
        const reply = await call(line.node);
        if (await line.confirm()) return reply;
        onLag();
      }
    } catch (error) {
      if (!isOutage(line?.node, error) && !/^(MOVED|ASK) /.test(messageOf(error))) throw error;
    }
    await sleep(RETRY_MS);
    // The Cluster's own connection waits until these keys are served again, and learns where.
    await cluster.exists(...keys);
  }
}
