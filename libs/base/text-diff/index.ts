/** How two texts differ, as the hunks of a unified diff. It needs nothing of Node, so the console's page uses it too. */
import { diffWordsWithSpace, type StructuredPatchHunk, structuredPatch } from 'diff';

/** In characters. */
export const MAX_DIFF_LENGTH = 65_536;
/** The search takes time by the square of this. Beyond it, all of one text is given as replaced by all of the other. */
const MAX_EDITS = 2000;
const MAX_WORD_EDITS = 200;
const CUT_NOTE = '\\ The rest is left out.\n';

const linesOf = (text: string): string[] => (text === '' ? [] : text.split('\n'));

function replacingHunk(before: string, after: string): StructuredPatchHunk {
  const removed = linesOf(before).map((line) => `-${line}`);
  const added = linesOf(after).map((line) => `+${line}`);
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}

/** An empty range is named after the line before it. */
const rangeOf = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;

function hunkText({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string {
  return `@@ -${rangeOf(oldStart, oldLines)} +${rangeOf(newStart, newLines)} @@\n${lines.join('\n')}\n`;
}

/** With a line of context, and no file names. Empty for equal texts. */
export function diffTexts(before: string, after: string): string {
  const terminated = (text: string): string => text && `${text}\n`;
  const options = { context: 1, maxEditLength: MAX_EDITS };
  const patch = structuredPatch('', '', terminated(before), terminated(after), undefined, undefined, options);
  const text = (patch?.hunks ?? [replacingHunk(before, after)]).map(hunkText).join('');
  if (text.length <= MAX_DIFF_LENGTH) return text;
  const kept = text.slice(0, MAX_DIFF_LENGTH - CUT_NOTE.length - 1).replace(/\n$|\p{Cs}$/u, '');
  return `${kept}\n${CUT_NOTE}`;
}

export interface DiffPiece {
  readonly text: string;
  /** These words are what differs from the line's counterpart. */
  readonly isMarked: boolean;
}

export interface DiffLine {
  readonly kind: 'removed' | 'added' | 'context' | 'hunk' | 'note';
  readonly pieces: readonly DiffPiece[];
}

const KINDS: Readonly<Record<string, DiffLine['kind']>> = { '-': 'removed', '+': 'added', '@': 'hunk', '\\': 'note' };

const unmarked = (line: string): DiffLine => ({
  kind: KINDS[line.charAt(0)] ?? 'context',
  pieces: [{ text: line.slice(1), isMarked: false }],
});

/** Undefined for lines that have too little in common for marks to help. */
function markWords(removed: string, added: string): [DiffLine, DiffLine] | undefined {
  const words = diffWordsWithSpace(removed, added, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const common = words.reduce((sum, word) => sum + (word.added || word.removed ? 0 : word.value.trim().length), 0);
  if (common * 3 < Math.min(removed.length, added.length) || common === 0) return undefined;
  const side = (kind: 'removed' | 'added', other: 'removed' | 'added'): DiffLine => ({
    kind,
    pieces: words.filter((word) => !word[other]).map((word) => ({ text: word.value, isMarked: word[kind] })),
  });
  return [side('removed', 'added'), side('added', 'removed')];
}

/** The lines of a diff for showing. Where lines replace others, each is compared with the one that had its place. */
export function readDiff(diff: string): DiffLine[] {
  const texts = linesOf(diff.replace(/\n$/, ''));
  const lines = texts.map(unmarked);
  let unpaired: number[] = [];
  for (const [at, text] of texts.entries()) {
    if (text.startsWith('-')) unpaired.push(at);
    else if (!text.startsWith('+')) unpaired = [];
    const partner = text.startsWith('+') ? unpaired.shift() : undefined;
    const pair = partner === undefined ? undefined : markWords(texts[partner]?.slice(1) ?? '', text.slice(1));
    if (partner !== undefined && pair) [lines[partner], lines[at]] = pair;
  }
  return lines;
}
