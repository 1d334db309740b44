import { isAddress } from '../frontier/index.ts';
import type { FailReason } from '../model/index.ts';
import { hostOf } from '../model/index.ts';
import type { Turn } from './turn.ts';
import { changed, type Visit } from './visit.ts';

const NAME_FAULTS: readonly string[] = ['no-such-host', 'dns-error'] satisfies FailReason[];
const SCHEME_FAULTS: readonly string[] = [
  'connection-failed',
  'connection-lost',
  'timeout',
  'bad-certificate',
  'tls-error',
  'bad-response',
] satisfies FailReason[];

/** The ways to read a bare domain, in the order in which they are tried. */
function spellingsOf(seed: string): string[] {
  const both = [seed, seed.replace(/^https?/, (scheme) => (scheme === 'https' ? 'http' : 'https'))];
  const host = hostOf(seed);
  const takesWww = host.includes('.') && !host.startsWith('www.') && !isAddress(host);
  return takesWww ? [...both, ...both.map((url) => url.replace('://', '://www.'))] : both;
}

/** A seed that was typed with no scheme, and did not answer, goes on under its next spelling. */
export async function tryNextSpelling(visit: Visit, turn: Turn): Promise<Visit> {
  const { entry, outcome } = visit;
  if (!entry.isSchemeGuessed || (outcome?.outcome !== 'failed' && outcome?.outcome !== 'deferred')) return visit;
  const { reason } = outcome;
  const isNameFault = NAME_FAULTS.includes(reason);
  if (!isNameFault && !SCHEME_FAULTS.includes(reason)) return visit;
  const spellings = spellingsOf(entry.seed);
  const isOwnHost = (url: string): boolean => hostOf(url) === turn.lease.host;
  const next = spellings.slice(spellings.indexOf(entry.url) + 1).find((url) => !(isNameFault && isOwnHost(url)));
  if (next && (isOwnHost(next) || (await turn.mayExist(next)))) {
    return changed(visit, {
      record: { location: next },
      links: [{ url: next, carries: { kind: 'seed', depth: 0, isSchemeGuessed: true } }],
      outcome: { outcome: 'skipped', reason: 'next-spelling', detail: reason },
    });
  }
  // It has had a whole timeout under each spelling already.
  return reason === 'timeout' ? changed(visit, { outcome: { outcome: 'failed', reason } }) : visit;
}
