/** A crawl file's rules: fields, links and edges. Cheerio is loaded only once a page must be read. */
import { isSteered, type Settings } from '../../config/index.ts';
import type { Step } from '../../pipeline/index.ts';
import { RuleSet } from './rule-set.ts';

export { type FieldValues, RuleSet } from './rule-set.ts';
export { StoredRules } from './stored.ts';
export { describeRules, describeUnread, type RuleReport } from './tally.ts';

export async function rulesStep(settings: Settings, warn: (message: string) => void): Promise<Step> {
  const { applyRules } = await import('./apply.ts');
  return applyRules(new RuleSet(settings.rules), isSteered(settings), warn);
}
