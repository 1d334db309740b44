// A frontier on a real Redis, driven by hand: the test is its one worker, "w".
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { crawlHandle, termsOf } from '../../libs/control/index.ts';
import { Frontier } from '../../libs/frontier/index.ts';
import { CrawlFolder } from '../../libs/storage/index.ts';
import { startRedis } from './redis.ts';

export const ROOT = 'http://a.test/';

export const entry = (path, rest = {}) => ({
  url: new URL(path, ROOT).href,
  depth: 1,
  via: ROOT,
  anchor: null,
  seed: ROOT,
  ...rest,
});

export const linksTo = (admitted, refused = []) => ({ areas: ['a.test'], admitted, refused });

/** The commit of a turn that changed nothing. */
export const nothing = {
  returned: [],
  postponed: [],
  traps: { changes: [], marks: [] },
  deferred: [],
  failed: [],
  counts: {},
  links: linksTo([]),
  cookies: {},
  pace: { restMs: 0, gapMs: 0, batch: 16, streak: 0, hasAnswered: true, isHealthy: true, responseMs: 1 },
};

/** A crawl that runs, with these entries queued. */
export async function runningCrawl(client, directory, name, { entries = [], options = {}, partitionCount = 1 }) {
  const folder = await CrawlFolder.create(directory, name);
  const crawl = crawlHandle(client, { name, id: folder.id, partitionCount });
  const frontier = new Frontier(crawl.partitions);
  onTestFinished(() => frontier.close());
  await crawl.steering.create();
  await crawl.steering.change({ terms: termsOf(options), seedFiles: ['f'], state: 'running', from: ['stopped'] });
  await crawl.steering.seed(linksTo(entries), { done: 'f' });
  const beat = (tokens = []) =>
    crawl.processes.heartbeat('w', {
      info: { role: 'worker', machine: 'm', pid: 1 },
      isJoining: true,
      tokens,
      revision: 0,
    });
  /** The job that a slot has now. */
  async function wakeUpOf(host = 'a.test', slot = 0) {
    const generation = await client.hget(crawl.partitions.ofHost(host).keys.host + host, `slot:${slot}`);
    return { host, slot, generation: Number(generation) };
  }
  let leases = 0;
  const leaseBy = (wakeUp, request = {}) =>
    frontier.lease(wakeUp, { token: `w.${++leases}`, worker: 'w', isAlone: false, isAsleep: false, ...request });
  await beat();
  return {
    client,
    crawl,
    folder,
    frontier,
    keys: crawl.partitions.home.keys,
    beat,
    wakeUpOf,
    leaseBy,
    commit: (lease, changes = {}) => frontier.commit(lease, { ...nothing, ...changes }),
    counts: async () => (await crawl.inspection.snapshot()).counts,
  };
}

/** Starts a Redis for the tests of one file. Returns how to start a crawl on it. */
export function withFrontiers() {
  const directory = mkdtempSync(join(tmpdir(), 'weft-test-'));
  let server;
  let crawls = 0;
  beforeAll(async () => {
    server = await startRedis(directory);
  });
  afterAll(async () => {
    await server.close();
    rmSync(directory, { recursive: true });
  });
  return (setUp) => runningCrawl(server.client, directory, `c${crawls++}`, setUp);
}
