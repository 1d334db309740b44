// A continuous crawl's parts of the status.
import * as z from 'zod';

const count = z.number();
const maybeText = z.string().nullable();
const tally = z.record(z.string(), count);

export const recrawlStatus = z.object({
  scheduled: count,
  overdue: count,
  nextDueAt: maybeText,
  plannedPerDay: count,
  visits: count,
  found: tally,
  changes: tally,
});

export const webhookStatus = z.object({
  delivered: count,
  waiting: count,
  oldestAt: maybeText,
  trouble: maybeText,
  behind: maybeText.describe('Why deliveries are behind, if they are.'),
});
