import { backOffMs } from '../../frontier/index.ts';
import { locationOf, type Response } from '../../http/fetch/index.ts';
import type { Outcome, QueueEntry } from '../../model/index.ts';
import { diagnoseBotCheck, diagnoseWithBody, withoutBotCheck } from '../bot-check.ts';
import { joinCohort } from '../cohort.ts';
import type { Step } from '../extension.ts';
import { type FetchResult, TurnOver } from '../request.ts';
import { type Diagnosis, diagnose } from '../trouble.ts';
import type { Turn } from '../turn.ts';
import { changed, type Visit } from '../visit.ts';
import { sizeLimitOf, withResponse } from './decode.ts';

/** Backs off from the host if it is to blame, and decides whether the URL is tried again. */
async function outcomeOf(diagnosis: Diagnosis, answer: FetchResult, entry: QueueEntry, turn: Turn): Promise<Outcome> {
  const { kind, ...trouble } = diagnosis;
  const { attempts = 0 } = entry;
  const isHostWide = kind === 'unclear' ? attempts === 0 && turn.pacer.noteFirstFailure() : kind !== 'lasting';
  if (isHostWide) await turn.reportIncident(trouble, answer);
  if (kind === 'down' || kind === 'proxy') {
    return { outcome: 'deferred', reason: trouble.reason, waitMs: 0, costsAttempt: false };
  }
  const isUnwelcome = entry.kind === 'check' && (trouble.reason === 'throttled' || trouble.reason === 'bot-check');
  if (kind === 'lasting' || isUnwelcome || attempts >= turn.settings.retries) return { outcome: 'failed', ...trouble };
  return { outcome: 'deferred', reason: trouble.reason, waitMs: backOffMs(attempts), costsAttempt: true };
}

/** A body that broke off is asked for again, and is kept as it is only on the last try. */
function retryIfCut(visit: Visit, { settings }: Turn): Visit {
  const { entry, response } = visit;
  const { attempts = 0 } = entry;
  if (!response?.truncated || response.truncated === 'length' || attempts >= settings.retries) return visit;
  const isHeadEnough = entry.kind === 'check' || locationOf(response, entry.url);
  if (isHeadEnough) return visit;
  const reason = response.truncated === 'time' ? 'timeout' : 'connection-lost';
  return changed(visit, { outcome: { outcome: 'deferred', reason, waitMs: backOffMs(attempts), costsAttempt: true } });
}

async function afterTrouble(visit: Visit, diagnosis: Diagnosis, answer: FetchResult, turn: Turn): Promise<Visit> {
  const response = answer.kind === 'response' ? answer : undefined;
  const kept = response && diagnosis.reason === 'bot-check' ? withoutBotCheck(response) : { response };
  return changed(visit, { ...kept, outcome: await outcomeOf(diagnosis, answer, visit.entry, turn) });
}

async function afterResponse(visit: Visit, response: Response, turn: Turn): Promise<Visit> {
  const read = await withResponse(visit, response, turn);
  const botCheck = diagnoseBotCheck(response, read.content);
  return botCheck ? afterTrouble(visit, botCheck, response, turn) : retryIfCut(read, turn);
}

export const restUntilDue: Step = ({ response }, turn) => {
  if (response) return undefined;
  return turn.rest()?.then(() => {
    if (turn.isOver) throw new TurnOver();
    return undefined;
  });
};

/** Fetches the page, unless a step has brought it already. */
export async function download(visit: Visit, turn: Turn, maxCohort: number): Promise<Visit> {
  if (visit.response) return withResponse(visit, visit.response, turn);
  const { entry, request } = visit;
  turn.memory.dropContent();
  const answer = await turn.request(entry.url, { ...request, maxBodySize: sizeLimitOf(entry, turn.settings) });
  await joinCohort(maxCohort);
  const { hasAnswered } = turn.pacer;
  const diagnosis = diagnose(answer, hasAnswered) && (await diagnoseWithBody(answer, hasAnswered));
  if (diagnosis) return afterTrouble(visit, diagnosis, answer, turn);
  if (answer.kind === 'response') return afterResponse(visit, answer, turn);
  return changed(visit, { outcome: { outcome: 'skipped', reason: 'private-address', detail: answer.detail } });
}
