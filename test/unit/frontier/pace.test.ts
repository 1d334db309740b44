import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { backOffMs, Pacer } from '../../../libs/frontier/index.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const pacerWith = (delay, slot = {}) =>
  new Pacer(
    { waitMs: 0, gapMs: 0, crawlDelayMs: 0, streak: 0, hasAnswered: false, ...slot },
    { delay, retries: 3, giveUp: 600_000 },
  );

test.each([
  ['auto', {}, 10, true, 250],
  ['auto', {}, 700, true, 1400],
  ['auto', {}, 30_000, true, 10_000],
  ['auto', { gapMs: 3000 }, 10, true, 250],
  ['auto', { gapMs: 3000 }, 10, false, 3000],
  ['auto', { crawlDelayMs: 20_000 }, 10, true, 20_000],
  [0, { gapMs: 3000 }, 700, false, 0],
  [1000, { crawlDelayMs: 500 }, 700, true, 1000],
])(
  'under --delay %s and %o, a request of %d ms that went well (%s) starts a gap of %d',
  (delay, slot, ms, well, gap) => {
    const pacer = pacerWith(delay, slot);
    pacer.noteRequest(ms, well);
    expect([pacer.gapMs, pacer.restMs]).toEqual([gap, gap]);
  },
);

test("the clock starts from the lease's wait, and only what is left of a gap is reported", () => {
  const pacer = pacerWith(1000, { waitMs: 100 });
  expect(pacer.restMs).toBe(100);
  pacer.noteRequest(5, true);
  vi.advanceTimersByTime(400);
  pacer.restAtLeast(150);
  expect(pacer.report(1, 1)).toMatchObject({ restMs: 600, gapMs: 1000 });
});

test('a slot is nearly due only within a few milliseconds of its time', () => {
  expect([0, 10, 5000].map((waitMs) => pacerWith(0, { waitMs }).isNearlyDue)).toEqual([true, true, false]);
});

test('five first failures in a row blame the host, over turns, and a good answer starts the count anew', () => {
  const pacer = pacerWith(0, { streak: 3 });
  expect([pacer.noteFirstFailure(), pacer.noteFirstFailure()]).toEqual([false, true]);
  pacer.noteResponse(503, 5);
  expect(pacer.report(1, 1)).toMatchObject({ streak: 5, hasAnswered: true, isHealthy: false });
  pacer.noteResponse(404, 5);
  expect(pacer.report(1, 1)).toMatchObject({ streak: 0, isHealthy: true });
});

test('a turn that ends in an incident is not healthy, though the back-off starts anew', () => {
  const pacer = pacerWith(0);
  pacer.noteResponse(200, 5);
  expect(pacer.noteIncident({ reason: 'throttled', detail: '' }, 5, 0)).toMatchObject({ hadRecovered: true });
  expect(pacer.report(1, 2)).toMatchObject({ isHealthy: false, hadIncident: true });
});

test('batches grow while turns get through them, up to a hundred', () => {
  const batchAfter = (visited, leased) => pacerWith(0).report(visited, leased).batch;
  expect([batchAfter(16, 16), batchAfter(80, 80), batchAfter(1, 16)]).toEqual([80, 100, 6]);
});

test('back-off doubles from two seconds to a minute', () => {
  expect([0, 1, 4, 5, 50].map(backOffMs)).toEqual([2000, 4000, 32_000, 60_000, 60_000]);
});

test('a bot check with a good status does not pass for a recovery', () => {
  const slot = { waitMs: 0, gapMs: 0, crawlDelayMs: 0, streak: 0, hasAnswered: true };
  function hadRecovered(...statuses) {
    const pacer = new Pacer(slot, { delay: 0, retries: 3, giveUp: 60_000 });
    for (const status of statuses) pacer.noteResponse(status, 1);
    return pacer.noteIncident({ reason: 'bot-check', detail: '' }, 1, 0).hadRecovered;
  }
  expect([hadRecovered(200), hadRecovered(200, 200)]).toEqual([false, true]);
});
