import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { key } from '../support/cluster.ts';
import { until } from '../support/until.ts';
import { jsonLines, root, test } from '../support/world.ts';

/** A way to Redis that swallows the first commit, and all that follows it on that connection. */
async function swallowFirstCommit(world, redisUrl) {
  const { hostname, port } = new URL(redisUrl);
  const proxy = { hasSwallowed: false };
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    let isCut = false;
    near.on('data', (bytes) => {
      if (!proxy.hasSwallowed && bytes.includes('"returned":')) {
        isCut = true;
        proxy.hasSwallowed = true;
      }
      if (!isCut) far.write(bytes);
    });
    far.pipe(near);
    near.on('error', () => {}).on('close', () => far.destroy());
    far.on('error', () => {}).on('close', () => near.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.cleanups.push(() => server.close());
  return Object.assign(proxy, { url: `redis://127.0.0.1:${server.address().port}` });
}

test("the library's loop gives no page of a worker that was killed before its commit, and misses none", async ({
  world,
}) => {
  const redis = await world.redis();
  const proxy = await swallowFirstCommit(world, redis.url);
  const site = await world.site({
    '/': ({ earlier }) => `<title>try ${earlier + 1}</title><a href="/a">a</a>`,
    '/a': '<title>a</title>',
  });
  const options = { seeds: [site.url], name: 'n', delay: 0, workers: 1, noIndex: true, redis: proxy.url };
  world.write(
    'main.mjs',
    `import { crawl } from '${pathToFileURL(join(root, 'dist/apps/library/index.js'))}';
    const run = crawl(${JSON.stringify(options)});
    for await (const { title } of run) console.log(JSON.stringify(title));
    // A loop that starts after the end, when Redis can no longer be asked.
    for await (const { title } of run) console.log(JSON.stringify('late ' + title));`,
  );
  const program = spawn(process.execPath, ['main.mjs'], { cwd: world.dir, stdio: ['ignore', 'pipe', 'inherit'] });
  world.cleanups.push(() => program.kill('SIGKILL'));
  let output = '';
  program.stdout.on('data', (text) => (output += text));
  const ended = once(program, 'close');

  await until(() => proxy.hasSwallowed);
  const [log] = readdirSync(world.path('crawls/n/log'));
  expect(world.read('crawls/n/log', log)).toContain('"title":"try 1"');
  const processes = (await redis.client.hvals(key('n', 'processes'))).map((text) => JSON.parse(text));
  // Each poll of the loop asks for the void tokens, so it has met the line by the time these have passed.
  const asked = async () => Number(/cmdstat_smembers:calls=(\d+)/.exec(await redis.client.info('commandstats'))[1]);
  const before = await asked();
  await until(async () => (await asked()) > before + 20);
  process.kill(processes.find(({ role }) => role === 'worker').pid, 'SIGKILL');

  expect(await ended).toEqual([0, null]);
  expect(jsonLines(output)).toEqual(['try 2', 'a', 'late try 2', 'late a']);
  expect((await world.pages()).map(({ title }) => title)).toEqual(['try 2', 'a']);
});
