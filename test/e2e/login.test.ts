import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { community, PASSWORD } from '../support/community.ts';
import { links, redirect } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, root, test } from '../support/world.ts';

const example = ['--config', join(root, 'examples/followers.yaml')];

async function serveCommunity(world, size, options) {
  const members = community(size, options);
  const site = await world.site(members.routes);
  Object.assign(world.env, { SITE: site.origin, SITE_USER: 'm0', SITE_PASSWORD: PASSWORD });
  return { members, site };
}

/** All that the test's folder holds, a Redis's append-only file included. */
const everything = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => (name.endsWith('.gz') ? gunzipSync : String)(readFileSync(join(parentPath, name))))
    .join('\n');

const edgesOf = async (world) => parse((await world.ok('export --format edges')).stdout, { bom: true, from: 2 }).sort();

function referenceRanks(edges) {
  const nodes = [...new Set(edges.flat())];
  const out = new Map();
  for (const [from] of edges) out.set(from, (out.get(from) ?? 0) + 1);
  let ranks = new Map(nodes.map((node) => [node, 1 / nodes.length]));
  for (let round = 0; round < 150; round++) {
    const lost = nodes.reduce((sum, node) => sum + (out.has(node) ? 0 : ranks.get(node)), 0);
    const next = new Map(nodes.map((node) => [node, (0.15 + 0.85 * lost) / nodes.length]));
    for (const [from, to] of edges) next.set(to, next.get(to) + (0.85 * ranks.get(from)) / out.get(from));
    ranks = next;
  }
  return ranks;
}

test.concurrent('ranks 2,000 members behind a login, on three workers, across a stop', { timeout: 400_000 }, async ({
  world,
}) => {
  const { members, site } = await serveCommunity(world, 2000, { life: 700 });
  await world.redis();
  const command = [
    'crawl',
    ...example,
    ...'--workers 3 --host-concurrency 6 --delay 0 --no-index --log-level debug'.split(' '),
  ];
  const first = world.start(command);
  await until(() => members.lists > 2000 || first.code !== undefined, { timeout: 240_000 });
  first.kill('SIGINT');
  expect((await first.ended).code).toBe(130);
  const second = await world.ok(command);

  expect(await edgesOf(world)).toEqual(members.edges.toSorted());
  expect(members.expiries).toBeGreaterThan(4);
  expect(members).toMatchObject({ logins: members.expiries + 1, refused: 0 });
  expect(site.count('/bye')).toBe(0);
  expect(new Set((await world.pages()).map(({ status }) => status))).toEqual(new Set([200]));
  const ranks = jsonLines((await world.ok('rank --graph fields --top 0 --json')).stdout);
  const reference = referenceRanks(members.edges);
  expect(ranks).toHaveLength(2000);
  expect(Math.max(...ranks.map(({ id, rank }) => Math.abs(rank - reference.get(id))))).toBeLessThan(1e-8);
  expect(`${everything(world.dir)}${first.stderr}${second.stderr}`.includes('c0rrect')).toBe(false);
  const stored = everything(world.path('crawls'));
  expect(stored.includes('sid=***')).toBe(true);
  expect([...members.sessions.keys()].filter((id) => stored.includes(id))).toEqual([]);
});

for (const [name, wall] of Object.entries({ 'the form': (form) => form(), 'a bare page': () => 'Members only.' })) {
  test.concurrent(`fetches again what met ${name} in place of a list`, async ({ world }) => {
    const { members } = await serveCommunity(world, 20, { life: 15, wall });
    await world.crawl(example);
    expect(await edgesOf(world)).toEqual(members.edges.toSorted());
    expect(members.logins).toBe(3);
  });
}

test.concurrent('a wrong password is tried once, and the right one resumes', async ({ world }) => {
  const { members } = await serveCommunity(world, 5);
  const flags = ['crawl', ...example, '--workers', 2, '--host-concurrency', 2, '--delay', 0, '--no-index'];
  const run = await world.run(flags, { env: { SITE_PASSWORD: 'wr0ng' } });
  expect(run).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/weft: The login failed: .* Check the user name/),
  });
  expect(members.refused).toBe(1);
  expect(await world.crawl(example)).toMatchObject({ state: 'finished', fetched: 10 });
});

test.concurrent('weft try logs in, on the clock, and shows fields and verdicts', async ({ world }) => {
  const { site } = await serveCommunity(world, 5);
  const { stdout } = await world.ok(['try', `${site.origin}/u/m1/followers`, ...example, '--delay', '60ms', '--json']);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ status: 200, charset: 'utf-8', fields: { user: 'm1', fans: ['m0', 'm3', 'm4'] } });
  const verdicts = Object.fromEntries(report.links.map(({ url, reason }) => [new URL(url).pathname, reason]));
  expect(verdicts).toMatchObject({ '/u/m3/following': null, '/u/m3': 'unmatched', '/bye': 'logout' });
  expect(Math.min(...site.gaps())).toBeGreaterThan(55);
});

test.concurrent('credentials go to their origin alone, and are stored nowhere', async ({ world }) => {
  const other = await world.site({ '*': 'elsewhere' });
  const site = await world.site({ '/': links('/away', '/logout'), '/away': redirect(other.url) });
  world.write('cookies.txt', `#HttpOnly_${site.host}\tFALSE\t/\tFALSE\t0\tsid\ts3cret-cookie\n`);
  const flags = [site.url, '--scope', 'all', '--allow-private', other.host, '--cookies', 'cookies.txt'];
  await world.crawl([...flags, '--basic-auth', 'ada:l1teral'], { env: { WEFT_HEADER: 'X-Key: s3cret key' } });
  const sent = { authorization: `Basic ${btoa('ada:l1teral')}`, 'x-key': 's3cret key', cookie: 'sid=s3cret-cookie' };
  expect(site.paths()).toEqual(['/', '/away']);
  for (const { headers } of site.log) expect(headers).toMatchObject(sent);
  expect(other.paths()).toEqual(['/']);
  expect(other.log.flatMap(({ headers }) => Object.keys(sent).filter((name) => headers[name]))).toEqual([]);
  expect(everything(world.path('crawls'))).not.toMatch(new RegExp(`s3cret|${btoa('ada:l1teral')}`));
  expect(world.read('crawls', site.host, 'crawl.yaml')).toContain(`${site.origin} ada:***`);
  expect(await world.run('crawl')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Give --basic-auth again'),
  });
});
