import { foldTraced } from './fold.ts';
import type { Term } from './query.ts';
import { LETTER, UNSPACED } from './split.ts';

const LENGTH = 200;
const LEAD = 50;
const MAX_OCCURRENCES = 200;

const SPACED_LETTER = `(?!${UNSPACED})${LETTER}`;
const STARTS_SPACED = new RegExp(`^${SPACED_LETTER}`, 'u');
const ENDS_SPACED = new RegExp(`${SPACED_LETTER}$`, 'u');
const GAP = new RegExp(`(?:(?!${LETTER}).){0,20}`, 'suy');

export interface Snippet {
  /** A stretch of the text as it was written, on one line, with `…` where it was cut. */
  readonly snippet: string;
  /** Where the terms are in `snippet`, as arguments for `slice`: in order, and not overlapping. */
  readonly highlights: [start: number, end: number][];
}

interface Occurrence {
  readonly term: Term;
  readonly start: number;
  readonly end: number;
}

const isInsideWord = (text: string, at: number): boolean =>
  ENDS_SPACED.test(text.slice(Math.max(0, at - 2), at)) && STARTS_SPACED.test(text.slice(at, at + 2));

/** Where the term ends, if it starts at `start`. */
function endOf({ runs }: Term, folded: string, start: number): number | undefined {
  let end = start;
  for (const run of runs) {
    GAP.lastIndex = end;
    end += GAP.exec(folded)?.[0].length ?? 0;
    if (!folded.startsWith(run, end) || isInsideWord(folded, end)) return undefined;
    end += run.length;
  }
  return isInsideWord(folded, end) ? undefined : end;
}

function occurrencesOf(term: Term, folded: string): Occurrence[] {
  const [first = ''] = term.runs;
  const occurrences: Occurrence[] = [];
  let start = folded.indexOf(first);
  for (; start !== -1 && occurrences.length < MAX_OCCURRENCES; start = folded.indexOf(first, start + first.length)) {
    const end = endOf(term, folded, start);
    if (end !== undefined) occurrences.push({ term, start, end });
  }
  return occurrences;
}

/** The earliest stretch that holds the most different terms. */
function bestStart(occurrences: readonly Occurrence[]): number {
  let best = { start: 0, terms: 0 };
  for (const [at, { start }] of occurrences.entries()) {
    const terms = new Set<Term>();
    for (let next = at; (occurrences[next]?.start ?? Infinity) < start + LENGTH - LEAD - 20; next++) {
      terms.add((occurrences[next] as Occurrence).term);
    }
    if (terms.size > best.terms) best = { start, terms: terms.size };
  }
  return best.start;
}

/** The nearest place at or before `at` that splits no character and, unless it is very long, no word. */
function cutBefore(text: string, at: number): number {
  if (at <= 0) return 0;
  if (at >= text.length) return text.length;
  const space = text.lastIndexOf(' ', at);
  if (space !== -1 && at - space < 20) return space;
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

export function snippetOf(source: string, terms: readonly Term[]): Snippet {
  const text = source.replace(/\s{2,}|[^\S ]/g, ' ').trim();
  const { folded, placeOf } = foldTraced(text);
  const occurrences = terms.flatMap((term) => occurrencesOf(term, folded)).sort((a, b) => a.start - b.start);
  const cut = cutBefore(text, placeOf(bestStart(occurrences)) - LEAD);
  const from = text[cut] === ' ' ? cut + 1 : cut;
  const to = cutBefore(text, from + LENGTH + 20);
  const lead = from > 0 ? '…' : '';
  const highlights: Snippet['highlights'] = [];
  for (const occurrence of occurrences) {
    const start = Math.max(placeOf(occurrence.start), from) - from + lead.length;
    const end = Math.min(placeOf(occurrence.end), to) - from + lead.length;
    const last = highlights.at(-1);
    if (start >= end) continue;
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else highlights.push([start, end]);
  }
  return { snippet: `${lead}${text.slice(from, to)}${to < text.length ? '…' : ''}`, highlights };
}

/** From the first source that holds a term, or else from the first that has any text. */
export function snippetAmong(sources: readonly (string | null | undefined)[], terms: readonly Term[]): Snippet {
  const snippets = sources.flatMap((source) => (source ? snippetOf(source, terms) : []));
  return snippets.find(({ highlights }) => highlights.length > 0) ?? snippets[0] ?? snippetOf('', terms);
}
