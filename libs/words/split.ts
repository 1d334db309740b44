import { cutChinese, partsOf } from './dictionary.ts';
import { fold } from './fold.ts';

const HAN = String.raw`\p{sc=Han}`;
const KANA = String.raw`\p{sc=Hiragana}\p{sc=Katakana}ー`;
/** Korean has spaces, but joins its particles to the word before them. */
const OTHER_UNSPACED = String.raw`\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;

export const UNSPACED = `[${HAN}${KANA}${OTHER_UNSPACED}]`;
export const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;

const LETTERS = new RegExp(`${LETTER}+`, 'gu');
const HAS_UNSPACED = new RegExp(UNSPACED, 'u');
const SPACED = `[^${HAN}${KANA}${OTHER_UNSPACED}]+`;
const CHINESE_RUNS = new RegExp(`(${SPACED})|([${HAN}]+)|[${KANA}${OTHER_UNSPACED}]+`, 'gu');
const JAPANESE_RUNS = new RegExp(`(${SPACED})|${UNSPACED}+`, 'gu');

/** Letters that are split in one way: not at all, by the dictionary, or into overlapping pairs. */
export interface Run {
  readonly kind: 'spaced' | 'chinese' | 'paired';
  readonly text: string;
}

export interface Words {
  /** In the text's order, folded. */
  readonly words: string[];
  /** Shorter words inside long Chinese ones. They have no place in a phrase. */
  readonly parts: string[];
}

/** Japanese shares its kanji with Chinese but not its words, and shows by its kana. */
export function isJapanese(text: string): boolean {
  const kana = text.match(/[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]/g)?.length ?? 0;
  return kana > 0 && kana * 10 > (text.match(/[\u4e00-\u9fff]/g)?.length ?? 0);
}

export function runsOf(folded: string, japanese: boolean): Run[] {
  const runs: Run[] = [];
  for (const letters of folded.match(LETTERS) ?? []) {
    if (!HAS_UNSPACED.test(letters)) runs.push({ kind: 'spaced', text: letters });
    else {
      for (const [text, spaced, han] of letters.matchAll(japanese ? JAPANESE_RUNS : CHINESE_RUNS)) {
        runs.push({ kind: spaced ? 'spaced' : han ? 'chinese' : 'paired', text });
      }
    }
  }
  return runs;
}

export function wordsOfRun({ kind, text }: Run): string[] {
  if (kind === 'spaced') return [text];
  if (kind === 'chinese') return cutChinese(text);
  // Each letter starts a word, the last too, so any stretch of the run can be found with no dictionary.
  return [...text].map((letter, at, letters) => letter + (letters[at + 1] ?? ''));
}

export function splitWords(text: string, japanese = isJapanese(text)): Words {
  const folded = fold(text);
  if (!HAS_UNSPACED.test(folded)) return { words: folded.match(LETTERS) ?? [], parts: [] };
  const words: string[] = [];
  const parts: string[] = [];
  for (const run of runsOf(folded, japanese)) {
    for (const word of wordsOfRun(run)) {
      words.push(word);
      if (run.kind === 'chinese') parts.push(...partsOf(word));
    }
  }
  return { words, parts };
}
