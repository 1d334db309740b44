import { expect, test } from 'vitest';
import { meanGapOf, settledState } from '../../../libs/recrawl/history/index.ts';
import { intervalOf, planOf, rateClassOf } from '../../../libs/recrawl/schedule/plan.ts';
import { randomFrom } from '../../support/captor.mjs';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const AUTO = { recrawl: 'auto', recrawlMin: HOUR, recrawlMax: 30 * DAY, recrawlBudget: null };

const stateAfter = (state, at, hasChanged) =>
  settledState({ version: { fetchedAt: new Date(1).toISOString() }, state }, at, {
    found: hasChanged ? 'changed' : 'unchanged',
  });

function classesOf(pages) {
  const classes = new Map();
  for (const { rateClass } of pages) classes.set(rateClass, (classes.get(rateClass) ?? 0) + 1);
  return classes;
}

/** Pages that change at random, visited hour by hour as `intervalFor` says. The first 30 days do not count. */
function simulate(intervalFor) {
  const random = randomFrom(7);
  const gaps = [1.5 * DAY, 4 * DAY, 4 * DAY, 20 * DAY, 20 * DAY, 20 * DAY];
  const pages = Array.from({ length: 100 }, (_, at) => ({
    gap: gaps[at % 20] ?? Infinity,
    visitedAt: 0,
    isStale: false,
    rateClass: 200,
  }));
  const totals = { visits: 0, stale: 0, hours: 0 };
  for (let now = HOUR; now < 70 * DAY; now += HOUR) {
    const plan = planOf(classesOf(pages), AUTO);
    const counts = Number(now > 30 * DAY);
    totals.hours += counts;
    for (const page of pages) {
      page.isStale = random() < HOUR / page.gap || page.isStale;
      page.rateClass = rateClassOf(page.state?.history, false, plan);
      if (now + HOUR / 2 >= page.visitedAt + intervalFor(page.rateClass, plan)) {
        Object.assign(page, { state: stateAfter(page.state, now, page.isStale), isStale: false, visitedAt: now });
        totals.visits += counts;
      }
      totals.stale += counts * Number(page.isStale);
    }
  }
  return { visitsPerDay: (24 * totals.visits) / totals.hours, staleShare: totals.stale / totals.hours / pages.length };
}

test('with no budget, auto makes the requests of a daily round and leaves copies far less stale', () => {
  const daily = simulate(() => DAY);
  const auto = simulate(intervalOf);
  expect(Math.abs(auto.visitsPerDay / daily.visitsPerDay - 1)).toBeLessThan(0.1);
  expect(auto.staleShare / daily.staleShare).toBeLessThan(0.7);
});

test('the estimate comes near the true rate, and follows a page whose habits change', () => {
  let state;
  let day = 0;
  const visit = (hasChanged) => {
    state = stateAfter(state, ++day * DAY, hasChanged);
  };
  while (day < 202) visit(day % 5 === 0);
  // One visit in five finds a change when the mean gap is 1 / -ln(0.8) days.
  expect(meanGapOf(state.history, DAY) / DAY).toBeCloseTo(4.48, -0.2);
  while (day < 400) visit(false);
  expect(meanGapOf(state.history, DAY)).toBeGreaterThan(20 * DAY);
  while (day < 406) visit(true);
  expect(meanGapOf(state.history, DAY)).toBeLessThan(DAY);
});

test.for([
  [1, 30 * DAY],
  [1e9, HOUR],
])('a budget of %i a day keeps intervals within their bounds', ([requests, interval]) => {
  const plan = planOf(new Map([[200, 1000]]), { ...AUTO, recrawlBudget: { requests, ms: DAY } });
  expect(intervalOf(200, plan)).toBe(interval);
});
