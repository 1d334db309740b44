// One page through a worker's own chains, with no Redis and no folder: a cluster of one, in memory.

import { UserError } from '../../libs/base/index.ts';
import type { Settings } from '../../libs/config/index.ts';
import { outfit } from '../../libs/extensions/index.ts';
import type { SessionStore } from '../../libs/extensions/login/index.ts';
import type { Lease } from '../../libs/frontier/index.ts';
import { createFetcher } from '../../libs/http/fetch/index.ts';
import { createGuard } from '../../libs/http/index.ts';
import type { QueueEntry } from '../../libs/model/index.ts';
import { hostOf, isHttp } from '../../libs/model/index.ts';
import { candidateOf, type LeaseHandle, RobotsCache, runChains, Turn, type Visit } from '../../libs/pipeline/index.ts';
import { coveringAreas, judge, landingArea, type Refusal, scopeRules, seedArea } from '../../libs/scope/index.ts';

export interface Trial {
  readonly redirects: readonly string[];
  readonly visit: Visit;
  readonly links: readonly { url: string; anchor: string | null; depth: number; refusal: Refusal | undefined }[];
}

const never = new AbortController().signal;
const hold: LeaseHandle = {
  ending: never,
  lost: never,
  isValid: () => true,
  turnMs: 3000,
  isCrowded: () => false,
  carry: () => true,
};

function sessionStore(): SessionStore {
  let kept: Awaited<ReturnType<SessionStore['ask']>> | undefined;
  return {
    ask: async (_, stale, claim) =>
      kept?.verdict === 'newer' && kept.number > stale ? kept : { verdict: claim ? 'claimed' : 'same' },
    async keep(_, number, session) {
      kept = { verdict: 'newer', number, session };
    },
    fail: (_, { trouble }) => Promise.reject(new UserError(trouble)),
  };
}

/** `seeds` make the scope. The URL itself does, if there are none. */
export async function tryUrl(
  url: string,
  seeds: readonly string[],
  written: Settings,
  warn: (message: string) => void,
): Promise<Trial> {
  const { settings, chains, credentials, proxyFor } = await outfit({ ...written, retries: 0 }, sessionStore(), warn);
  const opened = new Set([url, ...seeds].map(hostOf));
  const areas = new Set((seeds.length > 0 ? seeds : [url]).map((seed) => seedArea(seed, settings.scope)));
  const rules = scopeRules(settings);
  let [crawlDelayMs, waitMs] = [0, 0];
  const cookies: Record<string, string> = {};
  const tools = {
    ...{
      settings,
      credentials,
      proxyFor,
      fetcher: createFetcher({ dns: settings.dns }),
      guard: createGuard(settings.allowPrivate),
    },
    robots: new RobotsCache({ ask: async () => ({ verdict: 'claimed', record: undefined }), keep: async () => {} }),
    frontier: {
      seat: async () => true,
      isOpened: async (host: string) => opened.has(host),
      async slow(_: Lease, cause: object) {
        if ('crawlDelayMs' in cause) waitMs = crawlDelayMs = Number(cause.crawlDelayMs);
      },
    },
  };
  const redirects: string[] = [];
  try {
    for (let entry: QueueEntry = { url, depth: 0, via: null, anchor: null, seed: url, kind: 'seed' }; ; ) {
      const host = hostOf(entry.url);
      const state = {
        leasedAt: 0,
        revision: 0,
        gapMs: 0,
        streak: 0,
        answered: false,
        crowded: false,
        givenUp: undefined,
      };
      const lease = {
        ...state,
        token: '',
        host,
        entries: [entry],
        waitMs,
        crawlDelayMs,
        opened: opened.has(host),
        cookies,
      };
      const turn = new Turn(lease, hold, tools);
      const visit = await runChains(chains, entry, turn);
      waitMs = Math.max(turn.pace(0).restMs, crawlDelayMs);
      for (const [field, value] of Object.entries(turn.jar.changes())) cookies[field] = value ?? '';
      if (!visit) continue;
      if (entry.chain && !visit.record.location) areas.add(landingArea(entry.url, settings.scope));
      const isCovered = (link: string): boolean =>
        settings.scope === 'all' ||
        (isHttp(link) && [...coveringAreas(link, settings.scope)].some((area) => areas.has(area)));
      const judged = visit.links.map((link) => {
        const { offered, candidate } = candidateOf(visit.entry, link, isCovered(link.url));
        return { ...offered, refusal: judge(rules, candidate) };
      });
      const [target] = judged;
      if (!visit.record.location || !target || target.refusal) {
        const seen = new Set<string>();
        return { redirects, visit, links: judged.filter((link) => !seen.has(link.url) && seen.add(link.url)) };
      }
      redirects.push(entry.url);
      entry = target;
    }
  } finally {
    await tools.fetcher.close();
  }
}
