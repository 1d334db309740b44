import { expect, test, vi } from 'vitest';
import { settingsOf } from '../../../libs/config/index.ts';
import { entryOf } from '../../../libs/model/index.ts';
import { Admission } from '../../../libs/pipeline/admission.ts';
import { TurnResult } from '../../../libs/pipeline/turn-result.ts';
import { scopeRules } from '../../../libs/scope/index.ts';

const page = { url: 'http://a.test/', depth: 0, via: null, anchor: null, seed: 'http://a.test/' };

/** An admission whose scope holds these areas, and that notes each question to the frontier. */
function admissionWith(options = {}, areas = ['a.test']) {
  const settings = settingsOf(options);
  const questions = [];
  const inScope = async (asked) => {
    if (asked.length > 0) questions.push(asked);
    return asked.filter((area) => areas.includes(area));
  };
  const admission = new Admission(settings, scopeRules(settings), { inScope });
  const judge = (links, { from = page, landings = [] } = {}) => {
    const result = new TurnResult(admission);
    result.landings.push(...landings);
    result.addLinks(
      from,
      links.map((link) => (typeof link === 'string' ? { url: link } : link)),
    );
    return admission.judge(result);
  };
  return { admission, judge, questions };
}

const urlsOf = (entries) => entries.map(({ url }) => url);
const reasonsOf = ({ refusals }) => refusals.map(({ record }) => [record.url, record.reason]);

test('a link is admitted one level below its page, or refused with a record that says why', async () => {
  const verdicts = await admissionWith({ exclude: '*.zip' }).judge([
    { url: 'http://a.test/1', anchor: 'one' },
    'http://a.test/1.zip',
    'http://b.test/',
  ]);
  expect(verdicts.admitted).toEqual([{ ...page, url: 'http://a.test/1', depth: 1, via: page.url, anchor: 'one' }]);
  expect(reasonsOf(verdicts)).toEqual([
    ['http://a.test/1.zip', 'excluded'],
    ['http://b.test/', 'out-of-scope'],
  ]);
});

test('a link is judged again until its commit is known to have gone through', async () => {
  const { admission, judge } = admissionWith();
  const links = ['http://a.test/1', 'http://b.test/'];
  await judge(links);
  const second = await judge(links);
  expect([second.admitted.length, second.refusals.length]).toEqual([1, 1]);
  admission.remember(second);
  expect(await judge(links)).toMatchObject({ admitted: [], refusals: [] });
  const refetch = { url: links[0], carries: { isRefetch: true } };
  expect(urlsOf((await judge([refetch])).admitted)).toEqual([links[0]]);
});

test('a link that was refused for its depth gets in by a shorter path', async () => {
  const { admission, judge } = admissionWith({ maxDepth: 1 });
  const deep = await judge(['http://a.test/1'], { from: { ...page, depth: 1 } });
  expect(reasonsOf(deep)).toEqual([['http://a.test/1', 'max-depth']]);
  admission.remember(deep);
  expect(urlsOf((await judge(['http://a.test/1'])).admitted)).toEqual(['http://a.test/1']);
});

test('a turn asks the frontier once for its areas, and never again for one that is in scope', async () => {
  const { judge, questions } = admissionWith();
  await judge(['http://a.test/1', 'http://a.test/2', 'http://b.test/']);
  await judge(['http://a.test/3']);
  expect(questions).toHaveLength(1);
});

test("the place where a seed landed covers that turn's own links", async () => {
  const landings = [{ url: 'http://b.test/', seed: 'http://a.test/' }];
  const verdicts = await admissionWith().judge(['http://b.test/1'], { landings });
  expect([verdicts.areas, urlsOf(verdicts.admitted)]).toEqual([['b.test'], ['http://b.test/1']]);
});

test('of two links to one URL, a followed one beats a nofollow, and a logout beats both', async () => {
  const { judge } = admissionWith();
  const url = 'http://a.test/1';
  const refusedAs = (reason) => ({ url, refusal: { reason } });
  expect(urlsOf((await judge([refusedAs('nofollow'), url, refusedAs('nofollow')])).admitted)).toEqual([url]);
  expect(reasonsOf(await judge([url, refusedAs('logout'), url]))).toEqual([[url, 'logout']]);
});

test('with --external check, a link out of the scope is queued as a check', async () => {
  const { admitted } = await admissionWith({ external: 'check' }).judge(['http://a.test/1', 'http://b.test/']);
  expect(admitted.map(({ kind }) => kind)).toEqual([undefined, 'check']);
});

test("under a limit for each seed, pages wait as spares with all that they carry, and no other seed's are spent", async () => {
  const { judge } = admissionWith({ maxPagesPerSeed: 5 }, ['a.test', 'b.test']);
  const paging = { match: '/list', parts: {} };
  const verdicts = await judge([
    { url: 'http://a.test/2', carries: { depth: 0, paging } },
    { url: 'http://a.test/a.css', carries: { kind: 'asset' } },
    'http://b.test/1',
  ]);
  expect([urlsOf(verdicts.admitted), urlsOf(verdicts.spares)]).toEqual([['http://a.test/a.css'], ['http://a.test/2']]);
  expect(verdicts.refusals.map(({ record }) => record)).toMatchObject([
    { url: 'http://b.test/1', reason: 'out-of-scope' },
    { url: 'http://a.test/2', reason: 'seed-limit', carried: { paging } },
  ]);
});

test('timers run while a long list of links is judged', async () => {
  const settings = settingsOf({ scope: 'all' });
  let hasTimerRun = false;
  const seen = new Set();
  const rule = () => void seen.add(hasTimerRun);
  const admission = new Admission(settings, [rule], { inScope: async () => [] });
  const result = new TurnResult(admission);
  result.addLinks(
    page,
    Array.from({ length: 100 }, (_, n) => ({ url: `http://a.test/${n}` })),
  );
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now++);
  setImmediate(() => {
    hasTimerRun = true;
  });
  await admission.judge(result).finally(() => clock.mockRestore());
  expect([...seen]).toEqual([false, true]);
});

test('a POST that is too long is not let in by the shortened body of its refusal', async () => {
  const post = { contentType: 'application/json', body: JSON.stringify(['x'.repeat(20_000)]) };
  const { refusals } = await admissionWith({ exclude: '/q' }).judge([{ url: 'http://a.test/q', carries: { post } }]);
  const entry = entryOf(refusals[0].record);
  const { admission } = admissionWith();
  expect(await admission.readmit([entry])).toEqual([]);
  expect(await admission.readmit([{ ...entry, post: { ...post, body: '[]' } }])).toHaveLength(1);
});
