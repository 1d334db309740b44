import { type Candidate, isHttp, pathOf, type QueueEntry, type Refusal, type SkipReason } from '../model/index.ts';
import { compilePatterns } from './pattern.ts';

/** Gives a reason to refuse a link, or nothing. `isCovered` says whether it lies in a seed's area. */
export type ScopeRule = (candidate: Candidate, isCovered: boolean) => Refusal | undefined;

export const URL_LIMITS = { length: 4096, segments: 32, parameters: 40, repeats: 3, occurrences: 6 } as const;

/** A POST waits in Redis with its body. */
export const MAX_POST_BYTES = 16 * 1024;

/** How far below the deepest page its stylesheets may go on importing. */
const IMPORT_DEPTH = 8;

/** A seed's own redirect and a sitemap are bound neither to the seeds' areas nor to patterns. */
export const isStartingPoint = ({ kind }: Candidate): boolean => kind === 'seed' || kind === 'sitemap';

/** An asset and a link that is only checked may be anywhere, but --exclude holds for them. */
const isRequisite = ({ kind }: Candidate): boolean => kind === 'asset' || kind === 'check';

export const isOrdinaryLink = ({ kind }: Candidate): boolean => kind === undefined;

const refuseIf =
  (reason: SkipReason, test: (candidate: Candidate, isCovered: boolean) => boolean): ScopeRule =>
  (candidate, isCovered) =>
    test(candidate, isCovered) ? { reason } : undefined;

/** True for a run of segments that comes too often in a row, or one segment that comes too often anywhere. */
function repeats(segments: readonly string[]): boolean {
  // Short numbers repeat in honest paths: /2011/11/11/11, or tiles at /0/0/0/0.
  const isWord = (segment: string): boolean => !/^\d{0,2}$/.test(segment);
  for (let period = 1; period * (URL_LIMITS.repeats + 1) <= segments.length; period++) {
    let run = 0;
    for (let at = period; at < segments.length; at++) {
      run = segments[at] === segments[at - period] ? run + 1 : 0;
      if (run >= period * URL_LIMITS.repeats && segments.slice(at - period, at).some(isWord)) return true;
    }
  }
  const tooOften = (segment: string): boolean =>
    isWord(segment) && segments.filter((each) => each === segment).length > URL_LIMITS.occurrences;
  return segments.length > URL_LIMITS.occurrences && segments.some(tooOften);
}

const refuseOverLimits: ScopeRule = ({ url }) => {
  if (url.length > URL_LIMITS.length) return { reason: 'url-too-long' };
  const target = pathOf(url);
  const mark = target.indexOf('?');
  const segments = (mark === -1 ? target : target.slice(0, mark)).split('/').slice(1);
  if (segments.length > URL_LIMITS.segments) return { reason: 'too-many-segments' };
  if (mark !== -1 && target.slice(mark).split('&').length > URL_LIMITS.parameters) {
    return { reason: 'too-many-parameters' };
  }
  return repeats(segments) ? { reason: 'repeating-segments' } : undefined;
};

interface ScopeSettings {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly maxDepth: number;
}

function excludeRule({ exclude }: ScopeSettings): ScopeRule {
  const firstExcluding = compilePatterns(exclude);
  return (link) => {
    const detail = isStartingPoint(link) ? undefined : firstExcluding(link.url);
    return detail === undefined ? undefined : { reason: 'excluded', detail };
  };
}

function depthRule({ maxDepth }: ScopeSettings): ScopeRule {
  const depthLimitOf = (link: Candidate): number => maxDepth + (isRequisite(link) ? IMPORT_DEPTH : 0);
  return refuseIf('max-depth', (link) => !isStartingPoint(link) && link.depth > depthLimitOf(link));
}

/** Gives the reason to drop an entry that was queued under other options. A URL that is fetched once more is never dropped. */
export function dropRule(settings: ScopeSettings): (entry: QueueEntry) => Refusal | undefined {
  const rules = [excludeRule(settings), depthRule(settings)];
  return (entry) => (entry.isRefetch ? undefined : judge(rules, entry, true));
}

/** The rules that depend on the URL alone come first, so that a URL's reason does not depend on who links to it. */
export function scopeRules(settings: ScopeSettings): ScopeRule[] {
  const { include } = settings;
  const firstIncluding = compilePatterns(include);
  const isIncluded = (url: string): boolean => include.length === 0 || firstIncluding(url) !== undefined;
  return [
    refuseIf('scheme', ({ url }) => !isHttp(url)),
    refuseIf('out-of-scope', (link, isCovered) => isOrdinaryLink(link) && !isCovered),
    excludeRule(settings),
    refuseIf('not-included', (link) => isOrdinaryLink(link) && !isIncluded(link.url)),
    refuseOverLimits,
    refuseIf('body-too-long', ({ post }) => post !== undefined && Buffer.byteLength(post.body) > MAX_POST_BYTES),
    depthRule(settings),
    ({ refusal }) => refusal,
  ];
}

/** The first rule's refusal, or undefined if the link may be queued. */
export function judge(rules: readonly ScopeRule[], candidate: Candidate, isCovered: boolean): Refusal | undefined {
  for (const rule of rules) {
    const refusal = rule(candidate, isCovered);
    if (refusal) return refusal;
  }
  return undefined;
}
