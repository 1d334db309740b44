import { LRUCache } from 'lru-cache';
import { soonestRevisitOf } from '../config/index.ts';
import { forbiddenBy, MAX_ROBOTS_BYTES, parseRobots, type Robots } from '../content/index.ts';
import { backOffMs, type RobotsStore, type Trouble } from '../frontier/index.ts';
import { locationOf, type Response } from '../http/fetch/index.ts';
import { type Decoded, decodeIfSmall, readDecoded } from '../http/index.ts';
import type { Outcome, QueueEntry } from '../model/index.ts';
import { isHttp, originOf } from '../model/index.ts';
import { isOrdinaryLink, type ScopeRule } from '../scope/index.ts';
import { diagnoseWithBody } from './bot-check.ts';
import { joinCohort } from './cohort.ts';
import { type FetchResult, TurnOver } from './request.ts';
import { packRecords } from './steps/write.ts';
import type { Diagnosis } from './trouble.ts';
import type { Turn } from './turn.ts';
import { changed, newVisit } from './visit.ts';
import { streaming } from './visit-memory.ts';

const DAY_MS = 86_400_000;
const STALE_COPY_MS = 3_600_000;
const MAX_HOPS = 10;
const BUSY_REST_MS = 150;

export const NO_RULES: Robots = { rules: [], crawlDelayMs: 0, sitemaps: [] };

/** What the cluster knows of an origin's robots.txt. A stored format. */
export type RobotsRecord =
  | { readonly robots: Robots }
  /** It cannot be had, and this is what becomes of the origin's URLs. */
  | { readonly outcome: Outcome }
  | { readonly trouble: Trouble; readonly attempts: number; readonly failingMs: number };

export type SharedRobots = Pick<RobotsStore<RobotsRecord>, 'ask' | 'keep'>;

/** For a process that is a cluster of one. */
export const unsharedRobots: SharedRobots = {
  ask: async () => ({ verdict: 'claimed', record: undefined }),
  keep: async () => {},
};

/** What reading robots.txt needs of a turn. */
export type RobotsAsker = Pick<
  Turn,
  | 'lease'
  | 'settings'
  | 'credentials'
  | 'pacer'
  | 'agents'
  | 'result'
  | 'spooler'
  | 'request'
  | 'end'
  | 'reportIncident'
>;

interface Cached {
  readonly record: RobotsRecord;
  readonly freshUntil: number;
}

interface Reading {
  readonly record: RobotsRecord;
  readonly freshMs: number;
}

const delayOf = (record: RobotsRecord | undefined): number =>
  record && 'robots' in record ? record.robots.crawlDelayMs : 0;

/** Follows redirects, which pass only the guard, and archives each hop. */
async function fetchRobots(origin: string, seed: string, turn: RobotsAsker): Promise<FetchResult> {
  let url = `${origin}/robots.txt`;
  for (let hop = 0; ; hop++) {
    const response = await turn.request(url, { maxBodySize: MAX_ROBOTS_BYTES + 1, waitsOutGap: hop > 0 });
    if (response.kind === 'failure') return response;
    await joinCohort();
    const entry = { url, depth: 0, via: null, anchor: null, seed };
    const visit = changed(newVisit(entry), { kind: 'robots', response });
    turn.result.addCapture(changed(visit, await packRecords(visit, turn)));
    const location = locationOf(response, url);
    if (!location || !isHttp(location) || hop === MAX_HOPS) return response;
    url = location;
  }
}

/** Only a file that must be streamed waits its turn, or a crawl's first thousand would wait for each other. */
async function decodeFile({ body, headers }: Response): Promise<Decoded> {
  const small = Buffer.isBuffer(body) && decodeIfSmall(body, headers, MAX_ROBOTS_BYTES + 1);
  return small || streaming.run(() => readDecoded(body, headers, MAX_ROBOTS_BYTES + 1));
}

/** While robots.txt is unreachable its URLs wait: for --retries if only a bot check or nothing answered, else for --give-up. */
function afterTrouble(
  { kind, ...cause }: Diagnosis,
  answer: FetchResult,
  before: RobotsRecord | undefined,
  turn: RobotsAsker,
): Reading {
  if (before && 'robots' in before) return { record: before, freshMs: STALE_COPY_MS };
  const earlier = before && 'trouble' in before ? before : { attempts: 0, failingMs: 0, trouble: undefined };
  const hasAnswered =
    cause.reason !== 'bot-check' && (answer.kind === 'response' || earlier.trouble?.reason === 'robots-unreachable');
  const trouble: Trouble = {
    reason: hasAnswered ? 'robots-unreachable' : cause.reason,
    detail: `${cause.detail}, asking for robots.txt`,
  };
  const failingMs = earlier.failingMs + answer.ms;
  const { retries, giveUp } = turn.settings;
  if (kind === 'lasting' || failingMs >= giveUp || (!hasAnswered && earlier.attempts >= retries)) {
    return {
      record: { outcome: { outcome: 'failed', ...trouble } },
      freshMs: Math.min(DAY_MS, soonestRevisitOf(turn.settings)),
    };
  }
  const freshMs = backOffMs(earlier.attempts);
  return { record: { trouble, attempts: earlier.attempts + 1, failingMs: failingMs + freshMs }, freshMs };
}

async function readRobots(
  origin: string,
  seed: string,
  before: RobotsRecord | undefined,
  turn: RobotsAsker,
): Promise<Reading> {
  const answer = await fetchRobots(origin, seed, turn);
  const hasFile = answer.kind === 'response' && answer.status < 300;
  const file = hasFile ? await decodeFile(answer) : undefined;
  // Half a file may allow what the rest forbids.
  const isCut = hasFile && answer.truncated !== 'length' && (answer.truncated || file?.endsEarly);
  const diagnosis: Diagnosis | undefined = isCut
    ? { kind: 'unclear', reason: 'robots-unreachable', detail: 'the file was cut short' }
    : await diagnoseWithBody(answer, turn.pacer.hasAnswered);
  if (diagnosis?.kind === 'proxy') {
    await turn.reportIncident({ reason: diagnosis.reason, detail: diagnosis.detail }, answer);
    throw new TurnOver();
  }
  if (diagnosis?.kind === 'busy') {
    const reason = diagnosis.reason === 'bot-check' ? diagnosis.reason : 'robots-unreachable';
    await turn.reportIncident({ reason, detail: `${diagnosis.detail}, asking for robots.txt` }, answer);
  }
  if (diagnosis) return afterTrouble(diagnosis, answer, before, turn);
  if (answer.kind === 'failure') {
    return {
      record: { outcome: { outcome: 'skipped', reason: 'private-address', detail: answer.detail } },
      freshMs: DAY_MS,
    };
  }
  if (!file) return { record: { robots: NO_RULES }, freshMs: DAY_MS };
  return { record: { robots: parseRobots(file.bytes, `${origin}/robots.txt`, turn.agents) }, freshMs: DAY_MS };
}

/** A worker's access to robots.txt, which one lease fetches for the whole cluster. */
export class RobotsCache {
  private readonly store: SharedRobots;
  private readonly cached = new LRUCache<string, Cached>({
    maxSize: 200_000,
    sizeCalculation: ({ record }) =>
      10 + ('robots' in record ? record.robots.rules.length + record.robots.sitemaps.length : 0),
  });

  constructor(store: SharedRobots) {
    this.store = store;
  }

  /** A rule of the scope: it spares the queue those links that a robots.txt at hand forbids. The rest meet it at their turn. */
  readonly refuseForbidden: ScopeRule = (link) => {
    const { url } = link;
    const cached = isOrdinaryLink(link) ? this.cached.peek(originOf(url)) : undefined;
    if (!cached || !('robots' in cached.record) || cached.freshUntil <= performance.now()) return undefined;
    const detail = forbiddenBy(cached.record.robots, url);
    return detail === undefined ? undefined : { reason: 'robots', detail };
  };

  /** The origin's rules, or what becomes of a URL there while they cannot be had. */
  async consult(origin: string, entry: QueueEntry, turn: RobotsAsker): Promise<Robots | Outcome> {
    let cached = this.cached.get(origin);
    if (!cached || cached.freshUntil <= performance.now()) {
      const { record, freshMs } = await this.load(origin, entry, turn);
      cached = { record, freshUntil: performance.now() + freshMs };
      this.cached.set(origin, cached);
    }
    const { record, freshUntil } = cached;
    if ('robots' in record) return record.robots;
    if ('outcome' in record) return record.outcome;
    const waitMs = Math.max(0, freshUntil - performance.now());
    return { outcome: 'deferred', reason: record.trouble.reason, waitMs, costsAttempt: false };
  }

  private async load(origin: string, { seed }: QueueEntry, turn: RobotsAsker): Promise<Reading> {
    const answer = await this.store.ask(turn.lease.token, origin);
    if (answer.verdict === 'fresh') return answer;
    if (answer.verdict === 'busy') {
      turn.end(BUSY_REST_MS);
      throw new TurnOver();
    }
    const { record, freshMs } = await readRobots(origin, seed, answer.record, turn);
    const hasNewDelay = delayOf(answer.record) > 0 && delayOf(answer.record) !== delayOf(record);
    await this.store.keep(turn.lease.token, origin, record, { freshMs, isLasting: 'robots' in record, hasNewDelay });
    return { record, freshMs };
  }
}
