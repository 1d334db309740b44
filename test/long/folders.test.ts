import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { serveS3 } from '../support/s3.ts';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

async function useStore(world) {
  const s3 = await serveS3();
  world.cleanups.push(s3.close);
  Object.assign(world.env, s3.env, { WEFT_STORE: 's3://pages/p' });
  return s3;
}

const rename = (world, from, to) => renameSync(world.path('crawls', from), world.path('crawls', to));
const copy = (world, from, to) => cpSync(world.path('crawls', from), world.path('crawls', to), { recursive: true });

test.concurrent('a renamed crawl resumes, with its index, and stays a baseline', async ({ world }) => {
  const site = await world.site(tree(10));
  const indexed = { env: { WEFT_NO_INDEX: 'false' } };
  await world.crawl(`${site.url} --name a --max-pages 3`, indexed);
  rename(world, 'a', 'b');
  await world.crawl('--name b --max-pages none', indexed);
  expect(site.paths()).toEqual(treePaths(10));
  expect(jsonLines((await world.ok('rank b --json')).stdout)).toHaveLength(10);
  await world.crawl('--name next --baseline b');
  rename(world, 'b', 'c');
  await world.ok('export next --format files --out files');
  expect(readdirSync(world.path('files'))).toHaveLength(10);

  const log = world.path('crawls/c/log', readdirSync(world.path('crawls/c/log'))[0]);
  const lines = readFileSync(log);
  const lastPage = lines.lastIndexOf('{"kind":"page"');
  writeFileSync(log, lines.fill(0, lastPage, lastPage + 9));
  for (const command of ['export c', `why c ${site.url}`, 'diff c next', 'reindex c']) {
    const run = await world.run(command);
    expect(run).toMatchObject({ code: 1, stdout: expect.stringMatching(/./), stderr: expect.stringContaining(log) });
  }
});

test.concurrent('a copy of a running crawl leaves it alone', async ({ world }) => {
  const site = await world.site(tree(1000));
  const live = world.start(`crawl ${site.url} --name a --delay 200ms --workers 1 --no-index`);
  await until(() => site.paths().length > 2);
  copy(world, 'a', 'b');
  expect(await world.status('b')).toMatchObject({ name: 'b', state: 'stopped' });
  await world.ok('delete b --yes');
  expect(await world.status('a')).toMatchObject({ state: 'running' });
  await world.ok('stop a');
  expect((await live.ended).stderr).not.toMatch(/Redis (died|is away)/);
});

test.concurrent.for(['private', 'shared'])(
  'with a store and a %s Redis, a copy only reads',
  async (kind, { world }) => {
    const [site] = await Promise.all([world.site(tree(10)), useStore(world), kind === 'shared' && world.redis()]);
    await world.crawl(`${site.url} --name a --max-pages 3`);
    copy(world, 'a', 'copy');
    expect(await world.pages('copy')).toHaveLength(3);
    expect(await world.run('crawl --name copy')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('a copy of'),
    });
    await world.ok('delete copy --yes');
    rename(world, 'a', 'b');
    await world.crawl('--name b --max-pages none');
    expect(await world.pages('b')).toHaveLength(10);
    expect(site.paths()).toEqual(treePaths(10));
    expect((await world.ok('list')).stdout).toBe('b\n');
  },
);

test.concurrent.for(['private', 'shared'])(
  'a refused start leaves nothing, with a %s Redis',
  async (kind, { world }) => {
    const [site, s3] = await Promise.all([world.site(tree(1)), useStore(world), kind === 'shared' && world.redis()]);
    world.write('broken.mjs', 'export function (');
    await world.crawl(`${site.url} --name kept`);
    const objects = [...s3.objects.keys()];
    for (const flags of ['--revisit seeds', '--plugins ./broken.mjs', '--name kept --fresh --yes --revisit seeds']) {
      expect([1, 2]).toContain((await world.run(`crawl ${site.url} --workers 1 --no-index ${flags}`)).code);
    }
    expect((await world.ok('list')).stdout).toBe('kept\n');
    expect(readdirSync(world.path('crawls'))).toEqual(['kept']);
    expect([...s3.objects.keys()]).toEqual(objects);
  },
);

test.concurrent('the console lists a still store once, and names a damaged log', async ({ world }) => {
  const [site, s3] = await Promise.all([world.site(tree(3)), useStore(world)]);
  await world.crawl(`${site.url} --name a`, { env: { WEFT_NO_INDEX: 'false' } });
  const [log, bytes] = [...s3.objects].find(([key]) => key.includes('/log/'));
  bytes.fill(0, 10, 20);
  const served = world.start('console --port 0 --json');
  await until(() => served.stdout.endsWith('\n'));
  const read = async (path) => (await fetch(JSON.parse(served.stdout).url + path)).text();
  const paths = ['metrics', ...['index', 'recent', 'history', 'damage'].map((part) => `api/crawls/a/${part}`)];
  for (const path of paths) await read(path);
  s3.requests.length = 0;
  const answers = await Promise.all(paths.map(read));
  expect(s3.requests).toEqual([]);
  expect(answers[0]).toContain('weft_index_lag_bytes{crawl="a"} 0');
  expect(answers.at(-1)).toContain(log);
});
