// What needs compiled code: threads, and processes of their own.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { indexLag, rebuildIndex } from '../../../libs/search/indexing/index.ts';
import { at, newCrawl, page, prose } from '../../support/indexed.ts';

let built = '';

beforeAll(async () => {
  built = await mkdtemp(join(tmpdir(), 'weft-built-'));
  spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noCheck', '--outDir', built]);
  await symlink(resolve('node_modules'), join(built, 'node_modules'));
  await writeFile(join(built, 'package.json'), '{ "type": "module" }');
});
afterAll(() => rm(built, { recursive: true, force: true }));

const script = (folder, code) => [
  '--input-type=module',
  '--eval',
  `import { openCatalog } from './libs/search/catalog/index.js';
  import { CrawlFolder } from './libs/storage/index.js';
  import { openIndexer } from './libs/search/indexing/index.js';
  const folder = await CrawlFolder.find(process.argv[1], 'site');
  ${code}`,
  dirname(folder.path),
];

const run = async (folder, code) =>
  (await promisify(execFile)(process.execPath, script(folder, code), { cwd: built })).stdout;

const COUNT_THREADS = `let threads = 0; process.on('worker', () => threads++);`;
const INDEX = `const indexer = await openIndexer(folder, { threads: 2 }); await indexer.catchUp(); await indexer.close();`;

test('after a kill, two processes with threads finish the index that one process builds alone', async () => {
  const { folder, write, query } = await newCrawl();
  const pages = Array.from({ length: 900 }, (_, n) =>
    page(`/${n}`, prose(n % 800, 40).join(' '), { links: [`/${n >> 1}`] }),
  );
  for (const n of [0, 1, 2]) await write(pages.slice(n * 300, n * 300 + 300), { writer: `w${n}` });
  const dying = `const indexer = await openIndexer(folder, { threads: 2 });
    await indexer.catchUp({ onProgress: () => process.kill(process.pid, 'SIGKILL') });`;
  expect(await once(spawn(process.execPath, script(folder, dying), { cwd: built }), 'exit')).toEqual([null, 'SIGKILL']);
  expect(query('SELECT id FROM pages')).toHaveLength(300);

  const threads = await Promise.all([0, 1].map(() => run(folder, `${COUNT_THREADS} ${INDEX} console.log(threads)`)));
  expect(threads).toContain('2\n');
  expect(await indexLag(folder)).toBe(0);
  const dump = () =>
    ['pages', 'texts', 'links', 'groups', 'area_links'].map((table) => query(`SELECT * FROM ${table}`));
  const together = dump();
  await rebuildIndex(folder);
  expect(together).toEqual(dump());
});

test('idle threads keep no process alive', async () => {
  const { folder, write } = await newCrawl();
  await write(Array.from({ length: 700 }, (_, n) => page(`/${n}`, 'heron')));
  const neverClosed = 'await (await openIndexer(folder, { threads: 2 })).catchUp();';
  expect(await run(folder, `${COUNT_THREADS} ${neverClosed} console.log(threads)`)).toBe('2\n');
});

test('a few pages start no thread, and pages with no Chinese load no dictionary', async () => {
  const { folder, write } = await newCrawl();
  await write([page('/', 'plain'), page('/ja', '設定をする'), page('/ko', '서버')]);
  const loaded = `const { cache } = (await import('node:module')).createRequire(process.cwd() + '/');
    console.log(threads, Object.keys(cache).some((path) => path.includes('jieba')))`;
  expect(await run(folder, `${COUNT_THREADS} ${INDEX} ${loaded}`)).toBe('0 false\n');
  await write([page('/zh', '防火墙')]);
  expect(await run(folder, `${COUNT_THREADS} ${INDEX} ${loaded}`)).toBe('0 true\n');
});

test('a read-only folder can be searched, and says so when it is asked to index', async () => {
  const { folder, write } = await newCrawl();
  await write([page('/', 'heron')]);
  await rebuildIndex(folder);
  await write([page('/new', 'heron too')]);
  await chmod(dirname(folder.path), 0o755);
  await chmod(folder.path, 0o555);
  // Root may write anywhere, and another user may be unable to load the libraries.
  const output = await run(
    folder,
    `if (process.getuid() === 0) { openCatalog(folder).close(); process.setuid(65534); }
    console.log(openCatalog(folder).search('heron')[0].url);
    try { ${INDEX} } catch (error) { console.log(error.message); }`,
  ).finally(() => chmod(folder.path, 0o755));
  expect(output.split('\n')).toEqual([at('/'), expect.stringMatching(/^Cannot use .* permissions/), '']);
});
