import { once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect } from 'vitest';
import { joinBytes } from '../../libs/base/bytes/index.ts';
import { useAwsVariables } from '../../libs/storage/index.ts';
import { Bucket } from '../../libs/storage/store/bucket.ts';
import { key } from '../support/cluster.ts';
import { tree, treePaths } from '../support/site.ts';
import { expectInStore, holdUpsOf } from '../support/stores.ts';
import { until } from '../support/until.ts';
import { urlsOf } from '../support/whole.ts';
import { jsonLines, test, World } from '../support/world.ts';
import { nextPort, startSeaweed } from './servers.ts';

const shared = new World();
let weed;
beforeAll(async () => {
  weed = await startSeaweed(shared);
});
afterAll(() => shared.close());

const inStore = async (prefix, name) => ({
  store: `s3://pages/${prefix}`,
  name,
  objects: await weed.objects(`${prefix}/${name}/`),
});

/** Starts a console, and gives a way to ask it for the URLs that a crawl fetched last. */
async function watch(world, name, data = 'crawls') {
  const [port, token] = [nextPort(), 'a-token-for-this-test'];
  world.start(`console --port ${port} --data ${data}`, { env: { WEFT_CONSOLE_TOKEN: token } });
  await until(() => fetch(`http://127.0.0.1:${port}/healthz`));
  const headers = { authorization: `Bearer ${token}` };
  return async () => {
    const text = await (await fetch(`http://127.0.0.1:${port}/api/crawls/${name}/recent`, { headers })).text();
    return [...text.matchAll(/"url":"(.*?)"/g)].map(([, url]) => url);
  };
}

/** A way to the store that can fall silent, as a cut cable does. */
async function startCable(world) {
  const { hostname, port } = new URL(weed.env.AWS_ENDPOINT_URL);
  const [cable, sockets] = [{ isCut: false }, new Set()];
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (bytes) => cable.isCut || to.write(bytes));
      from.on('error', () => {}).on('close', () => to.destroy());
    }
  });
  await once(server.listen(nextPort(), '127.0.0.1'), 'listening');
  world.cleanups.push(() => [...sockets].map((socket) => socket.destroy()) && server.close());
  Object.assign(world.env, weed.env, { AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` });
  return cable;
}

test.concurrent('a store that falls silent holds the crawl up by name, and nothing is lost or fetched twice', async ({
  world,
}) => {
  const cable = await startCable(world);
  const routes = tree(300);
  const site = await world.site({
    ...routes,
    '/100': (request) => {
      cable.isCut ||= request.earlier === 0;
      return routes['*'](request);
    },
  });
  const crawl = world.start(`crawl ${site.url} --name n --store s3://pages/away --delay 0 --workers 1`);
  await until(async () => /The store s3:\/\/pages is away \(no answer/.test(await holdUpsOf(world, 'n')), {
    every: 1000,
  });
  expect(site.paths().length).toBeLessThan(300);
  cable.isCut = false;
  expect((await crawl.ended).code).toBe(0);
  expect(site.paths()).toEqual(treePaths(300));
  await expectInStore(world, await inStore('away', 'n'), urlsOf([site], treePaths(300)));
  expect(jsonLines((await world.ok('rank n --json --top 0')).stdout)).toHaveLength(300);
});

test.concurrent('exports, the index and the console read from the store', async ({ world }) => {
  Object.assign(world.env, weed.env);
  const page = (words) => `<title>${words}</title><p>${words}</p><a href="/a">a</a><a href="/big">big</a>`;
  const big = Buffer.alloc(3_500_000, 'abcdefg');
  const site = await world.site({
    '/': page('front'),
    '/a': page('heron'),
    '/big': { headers: { 'content-type': 'application/octet-stream' }, body: big },
  });
  const name = 'héron';
  await world.crawl(`${site.url} --name ${name} --store s3://pages/read/deep/ --compress none`, {
    env: { WEFT_NO_INDEX: '' },
  });
  expect(readdirSync(world.path('crawls', name))).not.toContain('warc');
  await expectInStore(world, await inStore('read/deep', name), urlsOf([site], ['/', '/a', '/big']));
  // Objects that were copied to a disk are a crawl's folder.
  expect(await world.pages('--data copied')).toEqual(await world.pages());
  await world.ok('export --format files --names url --out files');
  const [host] = readdirSync(world.path('files'));
  expect(world.read('files', host, 'big.bin') === big.toString()).toBe(true);
  await world.ok('export --format wacz --out all.wacz');
  expect((await world.ok(`search ${name} heron`)).stdout).toContain(`${site.origin}/a`);
  await world.ok('reindex --data elsewhere --store s3://pages/read/deep');
  expect((await world.ok(`search ${name} heron --data elsewhere`)).stdout).toContain(`${site.origin}/a`);

  expect(await (await watch(world, name))()).toContain(`${site.origin}/big`);
});

test.concurrent('wrong credentials or a missing bucket get one line, and leave nothing', async ({ world }) => {
  Object.assign(world.env, weed.env);
  const site = await world.site(tree(1));
  for (const [bucket, env, line] of [
    ['pages', { AWS_SECRET_ACCESS_KEY: 'wrong' }, /SignatureDoesNotMatch.*AWS_SECRET_ACCESS_KEY/],
    ['pages', { AWS_ACCESS_KEY_ID: 'nobody' }, /InvalidAccessKeyId.*AWS_ACCESS_KEY_ID/],
    ['missing', {}, /NoSuchBucket.*Make the bucket/],
  ]) {
    const { code, stderr } = await world.run(`crawl ${site.url} --store s3://${bucket}/wrong --workers 1`, { env });
    expect({ code, lines: stderr.trim().split('\n') }).toEqual({ code: 1, lines: [expect.stringMatching(line)] });
  }
  expect(existsSync(world.path('crawls'))).toBe(false);
  expect(await weed.keys('wrong')).toEqual([]);
});

test.concurrent('a crawl outlives its coordinator’s disk, and --fresh and delete touch only its own objects', async ({
  world,
}) => {
  Object.assign(world.env, weed.env);
  const [redis, site] = [await world.redis(), await world.site(tree(20))];
  const others = ['own/n-2/weft.json', 'own/n/notes.txt', 'own/n/warc/theirs.warc'];
  for (const other of others) await weed.put(other, 'not this crawl’s');
  await world.crawl(`${site.url} --name n --store s3://pages/own --max-pages 5`);
  expect(JSON.stringify(await redis.client.hgetall(key('n', 'crawl'))) + world.read('crawls/n/weft.json')).not.toMatch(
    /weft-test-(key|secret)/,
  );
  rmSync(world.path('crawls'), { recursive: true });
  expect(await world.crawl('--name n --store s3://pages/own --max-pages 100')).toMatchObject({ fetched: 20 });
  expect(site.paths()).toEqual(treePaths(20));

  const recent = await watch(world, 'n', 'watching');
  expect((await recent()).length).toBeGreaterThan(2);
  const first = (await weed.keys('own/')).sort();
  await world.crawl(`${site.url} --name n --fresh --max-pages 2`);
  expect(await world.pages('--data bare --store s3://pages/own n')).toHaveLength(2);
  expect(await world.pages('--data crawls/.replaced')).toHaveLength(20);
  expect(await recent()).toHaveLength(2);
  await world.ok('delete n --yes --data bare');
  expect((await weed.keys('own/')).sort()).toEqual(first.filter((each) => each !== 'own/n/weft.json'));
  await world.ok('delete --yes --data crawls/.replaced');
  expect((await weed.keys('own/')).sort()).toEqual(others);
});

test.concurrent('listings go past a page, and a large file goes up in parts', async () => {
  useAwsVariables(weed.env);
  const bucket = new Bucket('s3://pages/many');
  const files = Array.from({ length: 1010 }, (_, at) => `log/w-${String(at).padStart(4, '0')}`);
  // A SeaweedFS that has just started fails some of so many writes at once. A worker tries again too.
  const put = (file) => until(() => bucket.put(file, 'x').then(() => true));
  for (let at = 0; at < files.length; at += 50) await Promise.all(files.slice(at, at + 50).map(put));
  const listed = [];
  for await (const { objects } of bucket.pages('')) listed.push(...objects.map(({ file }) => file));
  expect(listed).toEqual(files);
  await bucket.upload('large', joinBytes([Buffer.alloc(17_000_000, '0123456789')]));
  expect(String(await bucket.range('large', 16_999_995, 100))).toBe('56789');
});
