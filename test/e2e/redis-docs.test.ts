import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { redisProgram } from '../../libs/control/index.ts';
import { fixtureOf, releases } from '../compat/release.ts';
import { redisExamplesOf } from '../compat/surface.ts';
import { key } from '../support/cluster.ts';
import { tree } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const pairsOf = (lines) => Object.fromEntries(lines.flatMap((line, at) => (at % 2 ? [] : [[line, lines[at + 1]]])));
const DIGITS = expect.stringMatching(/^\d+$/);

/** Checks each question's output, a list of lines for each command, for all that docs/redis.md promises. */
const checksFor = (site) => ({
  'How far is it?': ([crawl, counts]) => {
    expect(crawl).toEqual(['running']);
    expect(pairsOf(counts)).toMatchObject({
      queued: DIGITS,
      active: DIGITS,
      fetched: expect.stringMatching(/^[1-9]/),
      bytes: DIGITS,
      failed: '1',
      'failed:server-error': '1',
      skipped: '1',
      'skipped:scheme': '1',
    });
  },
  'What waits for this host?': ([hosts, queue, host]) => {
    expect(hosts).toEqual([site.host, DIGITS]);
    const entry = [expect.stringMatching(`^${site.origin}/\\d+$`), '1'];
    expect(queue.map((line) => line.split('\t').slice(0, 2))).toEqual(Array(10).fill(entry));
    expect(pairsOf(host)).toMatchObject({ gapMs: '200' });
  },
  'Which workers are alive?': ([processes]) => {
    const worker = { role: 'worker', machine: expect.any(String), pid: expect.any(Number) };
    const described = Object.values(pairsOf(processes)).map((json) => JSON.parse(json));
    expect(described).toContainEqual(expect.objectContaining(worker));
  },
  'What failed?': ([[, url, failure]]) => {
    expect(url).toBe(`${site.origin}/1`);
    expect(JSON.parse(failure)).toMatchObject({ reason: 'server-error', detail: expect.any(String) });
  },
});

test("the redis-cli lines of today's docs, and of each release's, answer their questions", async ({ world }) => {
  const { client, url } = await world.redis();
  const pages = tree(500, 500);
  const home = `${pages['*']({ path: '/' })}<a href="mailto:a@site.example">mail</a>`;
  const site = await world.site({ ...pages, '/': home, '/1': { status: 500 } });
  world.start(`crawl ${site.url} --name docs --delay 200ms --retries 0 --workers 1 --no-index`);
  await until(() => client.hlen(key('docs', 'failed')));

  const cli = join(dirname(redisProgram()), basename(redisProgram()).replace('server', 'cli'));
  const run = (line) => {
    const command = line.replace('redis-cli', `${cli} -u ${url}`).replace('site.example', site.host);
    return execFileSync('sh', ['-ec', command], { encoding: 'utf8' }).trimEnd().split('\n');
  };
  const checks = checksFor(site);
  const released = releases().map((version) => parse(readFileSync(fixtureOf(version, 'redis-examples.yaml'), 'utf8')));
  for (const examples of [redisExamplesOf(world), ...released]) {
    expect(Object.keys(examples)).toEqual(Object.keys(checks));
    for (const [question, lines] of Object.entries(examples)) checks[question](lines.trim().split('\n').map(run));
  }
});
