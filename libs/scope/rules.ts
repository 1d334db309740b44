import type { SkipReason } from '../model/index.ts';
import { isHttp, pathOf } from '../model/index.ts';
import { compilePattern } from './pattern.ts';

/** A link that asks to be queued. */
export interface Candidate {
  readonly url: string;
  readonly depth: number;
  /** The page that holds the link. */
  readonly via: string;
  /** Whether a seed's area covers it. */
  readonly covered: boolean;
  /** Not bound to the seeds' areas and patterns: a seed's own redirect, or a sitemap. */
  readonly exempt: boolean;
  /** An asset, or a link that is only checked: it may be anywhere, but --exclude holds. */
  readonly needed?: boolean;
  /** Why a step of the worker has turned it down, if one has. */
  readonly barred: Refusal | undefined;
}

export interface Refusal {
  readonly reason: SkipReason;
  readonly detail?: string;
}

/** Gives a reason to refuse, or nothing. */
export type ScopeRule = (candidate: Candidate) => Refusal | undefined;

export const URL_LIMITS = { length: 4096, segments: 32, parameters: 40, repeats: 3, occurrences: 6 } as const;

/** How far below the deepest page its stylesheets may go on importing. */
const IMPORT_DEPTH = 8;

const refuseIf =
  (reason: SkipReason, test: (candidate: Candidate) => boolean): ScopeRule =>
  (candidate) =>
    test(candidate) ? { reason } : undefined;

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

const traps: ScopeRule = ({ url }) => {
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

/** The rules that depend on the URL alone come first, so that a URL's reason does not depend on who links to it. */
export function scopeRules({ include, exclude, maxDepth }: ScopeSettings): ScopeRule[] {
  const included = include.map(compilePattern);
  const excluded = exclude.map((pattern): ScopeRule => {
    const matches = compilePattern(pattern);
    return ({ url, exempt }) => (!exempt && matches(url) ? { reason: 'excluded', detail: pattern } : undefined);
  });
  return [
    refuseIf('scheme', ({ url }) => !isHttp(url)),
    refuseIf('out-of-scope', ({ covered, exempt, needed }) => !covered && !exempt && !needed),
    ...excluded,
    refuseIf(
      'not-included',
      ({ url, exempt, needed }) => !exempt && !needed && included.length > 0 && !included.some((is) => is(url)),
    ),
    traps,
    refuseIf('max-depth', ({ depth, exempt, needed }) => !exempt && depth > maxDepth + (needed ? IMPORT_DEPTH : 0)),
    ({ barred }) => barred,
  ];
}

export function judge(rules: readonly ScopeRule[], candidate: Candidate): Refusal | undefined {
  for (const rule of rules) {
    const refusal = rule(candidate);
    if (refusal) return refusal;
  }
  return undefined;
}
