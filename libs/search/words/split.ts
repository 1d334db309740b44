import { cutChinese, subwordsOf } from './dictionary.ts';
import { foldRun } from './fold.ts';

const HAN = String.raw`\p{sc=Han}`;
const KANA = String.raw`\p{sc=Hiragana}\p{sc=Katakana}ー`;
/** Korean has spaces, but joins its particles to the word before them. */
const OTHER_UNSPACED = String.raw`\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;

export const UNSPACED = `[${HAN}${KANA}${OTHER_UNSPACED}]`;
export const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;

const NOT_LETTERS = /[^\p{L}\p{N}\p{M}]+/gu;
/** From a character that is not ASCII up to the next ASCII letter or digit. */
const FOREIGN = /[^\0-\x7f][^\dA-Za-z]*/g;
const CHINESE_RUNS = new RegExp(`([${HAN}]+)|[${KANA}${OTHER_UNSPACED}]+`, 'gu');
const JAPANESE_RUNS = new RegExp(`${UNSPACED}+`, 'gu');
const SPACED_RUN = `([^ ${HAN}${KANA}${OTHER_UNSPACED}]+)`;

/** Letters that are split in one way: not at all, by the dictionary, or into overlapping pairs. */
export interface ScriptRun {
  readonly kind: 'spaced' | 'chinese' | 'paired';
  readonly text: string;
}

/**
 * Folded words, with ASCII spaces and punctuation between them, as FTS5's `ascii` tokenizer reads them. They stay in
 * one string, since making a string of each word would take most of the time.
 */
export interface Words {
  readonly words: string;
  /** Shorter words inside long Chinese ones. They have no place in a phrase. */
  readonly parts: string;
}

/** Japanese shares its kanji with Chinese but not its words, and shows by its kana. */
export function isJapanese(text: string): boolean {
  const kana = text.match(/[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]/g)?.length ?? 0;
  return kana > 0 && kana * 10 > (text.match(/[\u4e00-\u9fff]/g)?.length ?? 0);
}

const unspacedKind = (han: unknown): ScriptRun['kind'] => (typeof han === 'string' ? 'chinese' : 'paired');

export function runsOf(folded: string, japanese: boolean): ScriptRun[] {
  const pattern = new RegExp(`${SPACED_RUN}|${(japanese ? JAPANESE_RUNS : CHINESE_RUNS).source}`, 'gu');
  return [...folded.replace(NOT_LETTERS, ' ').matchAll(pattern)].map(([text, spaced, han]) => ({
    kind: spaced ? 'spaced' : unspacedKind(han),
    text,
  }));
}

export function wordsOfRun({ kind, text }: ScriptRun): string[] {
  if (kind === 'spaced') return [text];
  if (kind === 'chinese') return cutChinese(text);
  // Each letter starts a word, the last too, so any stretch of the run can be found with no dictionary.
  return [...text].map((letter, at, letters) => letter + (letters[at + 1] ?? ''));
}

export function splitWords(text: string, japanese = isJapanese(text)): Words {
  const parts: string[] = [];
  const splitRun = (run: string, han: unknown): string => {
    const kind = unspacedKind(han);
    const words = wordsOfRun({ kind, text: run });
    if (kind === 'chinese') for (const word of words) parts.push(...subwordsOf(word));
    return ` ${words.join(' ')} `;
  };
  const words = text.replace(FOREIGN, (stretch) =>
    foldRun(stretch)
      .replace(NOT_LETTERS, ' ')
      .replace(japanese ? JAPANESE_RUNS : CHINESE_RUNS, splitRun),
  );
  return { words: words.toLowerCase(), parts: parts.join(' ') };
}
