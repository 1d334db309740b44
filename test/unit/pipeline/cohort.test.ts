import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { joinCohort, MAX_COHORT } from '../../../libs/pipeline/cohort.ts';

describe('cohorts', () => {
  it('takes those who join in one round of the event loop through their steps together', async () => {
    const steps = [];
    const visit = async (name) => {
      await setImmediate();
      await joinCohort();
      for (const step of [1, 2]) await steps.push(`${name}${step}`);
    };
    await Promise.all(['a', 'b', 'c'].map(visit));
    expect(steps).toEqual(['a1', 'b1', 'c1', 'a2', 'b2', 'c2']);
  });

  it('lets the event loop go round between full cohorts, and keeps the order', async () => {
    const order = [];
    const rounds = [0];
    let isDone = false;
    const counting = (async () => {
      while (!isDone) rounds.push(await setImmediate(0));
    })();
    const visits = Array.from({ length: 2 * MAX_COHORT + 1 }, async (_, at) => {
      await joinCohort();
      order.push(at);
      rounds[rounds.length - 1]++;
    });
    await Promise.all(visits);
    isDone = true;
    await counting;
    expect(rounds.filter(Boolean)).toEqual([MAX_COHORT, MAX_COHORT, 1]);
    expect(order).toEqual(visits.map((_, at) => at));
  });
});
