import { cutChinese } from './dictionary.ts';
import { fold } from './fold.ts';
import { isJapanese, runsOf, type ScriptRun, wordsOfRun } from './split.ts';

/** Bounds the work of a query that is a pasted page. */
const MAX_LENGTH = 1000;
const MAX_TERMS = 32;

/** Words in a row, as `splitWords` gives them. */
export interface Phrase {
  readonly words: readonly string[];
  /** The last word is only the start of one. */
  readonly endsInPrefix: boolean;
}

/** Something that a page must hold, in any one of its readings. */
export interface Term {
  /** Its folded letters, cut where a page may have spaces or punctuation. */
  readonly runs: readonly string[];
  readonly readings: readonly Phrase[];
}

function phraseOf(runs: readonly ScriptRun[]): Phrase {
  const words = runs.flatMap(wordsOfRun);
  const last = runs.at(-1);
  if (last?.kind !== 'paired') return { words, endsInPrefix: false };
  // In a page the run may go on, and its last letter then starts a pair.
  return [...last.text].length > 1 ? { words: words.slice(0, -1), endsInPrefix: false } : { words, endsInPrefix: true };
}

/** Han letters alone do not tell Chinese from Japanese, and pages in the two are split differently. */
function termOf(folded: string): Term {
  const languages = isJapanese(folded) ? [true] : [false, true];
  const readings = languages.map((japanese) => phraseOf(runsOf(folded, japanese)));
  return {
    runs: runsOf(folded, true).map(({ text }) => text),
    readings: [...new Map(readings.map((phrase) => [phrase.words.join(' '), phrase])).values()],
  };
}

/** Letters that the dictionary leaves single stay together: side by side they are most often a word that it lacks. */
function joinSingles(words: readonly string[]): string[] {
  const isSingle = (word = ''): boolean => [...word].length === 1;
  const joined: string[] = [];
  for (const [at, word] of words.entries()) {
    joined.push(isSingle(word) && isSingle(words[at - 1]) ? `${joined.pop()}${word}` : word);
  }
  return joined;
}

function wordsTyped({ kind, text }: ScriptRun): string[] {
  if (kind === 'spaced') return [text];
  if (kind === 'chinese') return joinSingles(cutChinese(text));
  return joinSingles(
    [...new Intl.Segmenter('en', { granularity: 'word' }).segment(text)].map(({ segment }) => segment),
  );
}

/** `max_connections` is one term; a sentence in a script without spaces is a term for each word. */
function piecesOf(typed: string): string[] {
  const runs = runsOf(typed, isJapanese(typed));
  return runs.every(({ kind }) => kind === 'spaced') ? [typed] : runs.flatMap(wordsTyped);
}

/** Any text is a query. Double quotes make a phrase, and nothing else is syntax. */
export function readQuery(query: string): Term[] {
  const pieces = fold(query.slice(0, MAX_LENGTH))
    .split(/["“”„«»「」]/)
    .flatMap((stretch, at) => (at % 2 === 1 ? [stretch] : stretch.split(/\s+/).flatMap(piecesOf)));
  return [...new Set(pieces)]
    .map(termOf)
    .filter(({ runs }) => runs.length > 0)
    .slice(0, MAX_TERMS);
}
