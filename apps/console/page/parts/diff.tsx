import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type DiffLine, readDiff } from '../../../../libs/base/text-diff/index.ts';
import { plural } from './labels.tsx';

const FIRST_LINES = 8;

function Line({ kind, pieces }: DiffLine): VNode {
  if (kind === 'hunk') return <hr />;
  const words = pieces.map(({ text, isMarked }, at) => (isMarked ? <mark key={at}>{text}</mark> : text));
  if (kind === 'removed') return <del dir="auto">{words}</del>;
  if (kind === 'added') return <ins dir="auto">{words}</ins>;
  return <p dir="auto">{words}</p>;
}

/** How a page's text differs from its earlier version. A long one starts folded. */
export function Diff({ diff }: { diff: string | null }): VNode {
  const [isOpen, setOpen] = useState(false);
  const lines = useMemo(() => readDiff(diff ?? '').slice(1), [diff]);
  if (diff === null) return <p class="muted">One of the versions is no longer kept, or cannot be read.</p>;
  if (diff === '') return <p class="muted">The compared text is the same.</p>;
  const isFolded = !isOpen && lines.length > FIRST_LINES + 2;
  return (
    <div class="diff">
      {(isFolded ? lines.slice(0, FIRST_LINES) : lines).map((line, at) => (
        <Line key={at} {...line} />
      ))}
      {isFolded && (
        <button type="button" class="link" onClick={() => setOpen(true)}>
          Show {plural(lines.length - FIRST_LINES, 'more line')}
        </button>
      )}
    </div>
  );
}

const TONES: Readonly<Record<string, string>> = { added: 'good', changed: 'info', gone: 'bad' };

export const ChangeBadge = ({ change }: { change: string }): VNode => (
  <span class={`badge ${TONES[change] ?? ''}`}>{change}</span>
);

export const When = ({ time }: { time: string }): VNode => (
  <time dateTime={time} title={time}>
    {new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' })}
  </time>
);
