import { styleText } from 'node:util';
import { printable } from '../../libs/base/index.ts';
import { type DiffLine, readDiff } from '../../libs/base/text-diff/index.ts';

const SIGNS = { removed: '- ', added: '+ ', context: '  ', note: '  …' } as const;
const COLOURS = { removed: 'red', added: 'green', context: 'dim', note: 'dim' } as const;
/** A paragraph that is only there to show the place is cut at this length. */
const CONTEXT_LENGTH = 100;

function lineText({ kind, pieces }: DiffLine, hasColours: boolean): string {
  if (kind === 'hunk') return '  …';
  const shown = pieces.map(({ text, isMarked }) =>
    isMarked && hasColours ? styleText('inverse', printable(text)) : printable(text),
  );
  const whole = shown.join('');
  const isCut = kind === 'context' && whole.length > CONTEXT_LENGTH;
  const text = SIGNS[kind] + (isCut ? `${whole.slice(0, CONTEXT_LENGTH).replace(/\p{Cs}$/u, '')}…` : whole);
  return hasColours ? styleText(COLOURS[kind], text) : text;
}

/** A diff for people, indented under its page's line. A terminal also shows which words differ. */
export function diffText(diff: string | null): string {
  if (diff === null) return '    There is no diff, as one of the versions is no longer kept or cannot be read.\n';
  const hasColours = Boolean(process.stdout.isTTY) && process.stdout.hasColors();
  const [, ...lines] = readDiff(diff);
  return lines.map((line) => `    ${lineText(line, hasColours)}\n`).join('');
}
