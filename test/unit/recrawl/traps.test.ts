import { expect, test } from 'vitest';
import { settingsOf } from '../../../libs/config/index.ts';
import { BLANK_RECORD } from '../../../libs/model/index.ts';
import { changed, withTrapLearning } from '../../../libs/pipeline/index.ts';
import { newVisit } from '../../../libs/pipeline/visit.ts';
import { entry } from '../../support/frontier.ts';

/** Whether the steps of this chain turn to the learner for a page that came with a body. */
async function meetsLearner(chain, rest) {
  const extensions = withTrapLearning([], settingsOf({}), () => async (marks) => marks.map(() => false));
  const turn = { lease: { host: 'a.test', traps: new Map() }, result: {} };
  const fetched = { response: { status: 200 }, content: Buffer.from('<p>Text'), record: { contentType: 'text/html' } };
  const visit = changed(newVisit(entry('/notice/1', rest)), fetched);
  for (const step of extensions.flatMap((extension) => extension[chain] ?? [])) await step(visit, turn);
  return turn.result.trapLearner !== undefined;
}

test.for(['prefetch', 'postprocess'])(
  'in %s, a first visit meets the trap learner and a revisit does not',
  async (chain) => {
    expect(await meetsLearner(chain, {})).toBe(true);
    expect(await meetsLearner(chain, { revisit: { version: BLANK_RECORD } })).toBe(false);
  },
);
