import { expect, test } from 'vitest';
import { hostStatus } from '../../../libs/control/index.ts';

const NOON = Date.UTC(2026, 0, 1, 12);
const DUE_HOST = { host: 'a.test', queued: 3, retrying: 0, turns: 0, gapMs: 0, crawlDelayMs: 0, dueAt: 0 };
const RUNNING = { state: 'running', options: {}, counts: { queued: 3 }, elapsedMs: 5000, now: NOON };
const WORKER = { role: 'worker' };

test.each([
  [{}, [WORKER], 'worker', /a free worker/],
  [{}, [], 'worker', /none is alive/],
  [{ state: 'paused' }, [WORKER], 'resume', /paused/],
  [{ state: 'finished', options: { maxPages: 2 }, counts: { fetched: 2 } }, [], 'limit', /--max-pages/],
  [{ state: 'stopped', options: { maxTime: '5s' } }, [], 'limit', /--max-time/],
  [{ options: { window: '14:00-15:00 UTC' } }, [WORKER], 'window', /opens in 2 h/],
  [{ isSeeding: true }, [WORKER], 'seeds', /still going in/],
  [{ counts: { 'queued:render': 3 } }, [WORKER], 'browser', /renderer/],
  [{ counts: { 'queued:render': 3 } }, [{ ...WORKER, tabs: 2 }], 'worker', /a free worker/],
])('a host that is due in a crawl with %j and the processes %j waits for %s', (crawl, processes, waitsFor, detail) => {
  expect(hostStatus(DUE_HOST, { ...RUNNING, ...crawl }, processes)).toMatchObject({
    waitsFor,
    detail: expect.stringMatching(detail),
    until: null,
  });
});
