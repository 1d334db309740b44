// biome-ignore-all lint/suspicious/noTemplateCurlyInString: crawl files spell variables this way
import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { CONSOLE_OPTIONS } from '../../../apps/cli/command-options.ts';
import { ROUTE_GROUPS } from '../../../apps/console/app.ts';
import { crawlFromRequest } from '../../../apps/console/crawl-request.ts';
import { Series } from '../../../apps/console/history.ts';
import { METRICS } from '../../../apps/console/metrics.ts';
import { flagOf } from '../../../libs/config/index.ts';

const nothing = { allowPrivate: [], allowPlugin: [], allowVariable: [], allowOption: [] };
const SEEDS = 'seeds: [https://site.example/]\n';
const problemsOf = (asked, allowed = {}) =>
  crawlFromRequest(asked, { ...nothing, ...allowed }).then(
    () => [],
    (error) => error.problems ?? Promise.reject(error),
  );

describe('a crawl file from the API', () => {
  test.each([
    ['plugins: [./mine.js]', 'plugins', { allowPlugin: ['./mine.js'] }],
    ['plugins: ./mine.js', 'plugins', { allowPlugin: ['./mine.js'] }],
    ['seedsFile: list.txt', 'seedsFile', { allowOption: ['seedsFile'] }],
    ['cookies: jar.txt', 'cookies', { allowOption: ['cookies'] }],
    ['<<: { cookies: jar.txt }', 'cookies', { allowOption: ['cookies'] }],
    ['allowPrivate: [10.0.0.0/8]', 'allowPrivate', { allowPrivate: ['10.0.0.0/8'] }],
    ['header: ["X-Key: ${KEY}"]', 'header', { allowVariable: ['KEY'] }],
    ['header: ["X-Key: \\x24{KEY[0]}"]', 'header', { allowVariable: ['KEY'] }],
    [
      'login: { url: "https://site.example/", success: a, fields: { p: "${KEY}" } }',
      'login',
      { allowVariable: ['KEY'] },
    ],
    ['login: { url: "https://site.example/", success: a, steps: [press: a] }', 'login', { allowOption: ['render'] }],
  ])('may hold %s only if the operator allowed it', async (line, field, allowed) => {
    expect(await problemsOf(SEEDS + line)).toMatchObject([{ field, message: expect.stringContaining('--allow-') }]);
    expect(await problemsOf(SEEDS + line, allowed)).toEqual([]);
  });

  test('gets no more than was allowed', async () => {
    const allowed = { allowPlugin: ['./mine.js'], allowPrivate: ['10.1.0.0/16'], allowVariable: ['KEY'] };
    const file = `${SEEDS}plugins: [./mine.js, ./other.js]\nallowPrivate: 10.0.0.0/8\nheader: "A: \${KEY}\${KEYS}"`;
    expect((await problemsOf(file, allowed)).map(({ line, message }) => [line, message.split(' is ')[0]])).toEqual([
      [2, '"./other.js"'],
      [3, '"10.0.0.0/8"'],
      [4, 'The variable KEYS'],
    ]);
    expect(await problemsOf(`${SEEDS}config: other.yaml`, { allowOption: ['config'] })).toHaveLength(1);
    expect((await crawlFromRequest(SEEDS, { ...nothing, ...allowed })).given.allowPrivate).toEqual(['10.1.0.0/16']);
  });

  test('cannot read a variable through a seed or a name', async () => {
    vi.stubEnv('SITE_KEY', 'hunter2');
    const file = 'name: "${SITE_KEY}"\nseeds: ["https://site.example/${SITE_KEY}"]';
    const problems = await problemsOf(file);
    expect(problems.map(({ field }) => field)).toEqual(['name', 'seeds']);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
    expect((await crawlFromRequest(file, { ...nothing, allowVariable: ['SITE_KEY'] })).name).toBe('hunter2');
    vi.unstubAllEnvs();
  });

  test('is told all its problems, each with its key and line', async () => {
    const file = 'seeds:\n  - site.example\n  - not a url\ndelay: soon\nrules:\n  - match: /a\n    next: "a["';
    expect((await problemsOf(file)).map(({ field, line }) => [field, line])).toEqual([
      ['seeds.1', 3],
      ['delay', 4],
      ['rules.0.next', 7],
    ]);
  });
});

describe('a history', () => {
  const sample = (second, fetched, isRunning = true) => ({ at: second * 1000, counts: { fetched }, isRunning });

  test('holds the whole of a long run in few points, with its rate', () => {
    const series = new Series();
    for (let second = 0; second <= 7200; second++) series.add(sample(second, second * 7));
    const points = series.points();
    expect(points.length).toBeGreaterThan(299);
    expect(points.length).toBeLessThan(601);
    expect([points[0].at, points.at(-1).at]).toEqual([0, 7_200_000]);
    expect(new Set(points.slice(1).map(({ fetched }) => fetched))).toEqual(new Set([7]));
  });

  test('does not spread a rate over a pause', () => {
    const series = new Series();
    const samples = [sample(0, 0), sample(1, 10), sample(2, 20, false), sample(500, 20), sample(501, 30)];
    for (const each of samples) series.add(each);
    expect(series.points().map(({ fetched }) => fetched)).toEqual([0, 10, 0, 0, 10]);
  });
});

test('the manual names every flag, route and metric', () => {
  const manual = readFileSync(new URL('../../../docs/console.md', import.meta.url), 'utf8');
  const paths = Object.values(ROUTE_GROUPS)
    .flat()
    .map(({ path }) =>
      path.replace(/^\/crawls\/:name(?=\/)/, '…').replace(/:\w+/g, (part) => part.slice(1).toUpperCase()),
    );
  const names = [...Object.keys(CONSOLE_OPTIONS).map(flagOf), ...Object.keys(METRICS), ...paths];
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});
