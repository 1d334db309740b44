// A run is a stretch of a list that has moved to a file. The line that stands in its place starts like its first line,
// with the URL and its depth, and goes on with RUN_MARK and "file offset bytes size gone". `gone` has a bit for each
// line in those bytes that no longer belongs to the run, so a file is never rewritten. lua/parts/staging.lua makes runs.

const RUN_MARK = '\t\x02';

export interface Run {
  /** The line that stands for it. */
  readonly line: string;
  readonly file: string;
  readonly offset: number;
  readonly bytes: number;
  /** How many lines it has. */
  readonly size: number;
  readonly gone: bigint;
  /** The fields after its own, which tell its lane. */
  readonly ending: string;
}

/** One of a run's lines, and where it is in the file. */
export interface SpilledLine {
  readonly text: string;
  /** Among all the lines in the run's bytes. */
  readonly index: number;
  readonly start: number;
  readonly end: number;
}

/** A list that can hold runs: a band of a host's lane, the backlog, or the runs of the failed set. */
export type Place =
  | { readonly host: string; readonly lane: 'render' | undefined; readonly band: number }
  | { readonly list: 'backlog' | 'failedRuns' };

export const isRun = (line: string): boolean => line.includes(RUN_MARK);

export function parseRun(line: string): Run {
  const rest = line.slice(line.indexOf(RUN_MARK) + RUN_MARK.length);
  const [address = ''] = rest.split('\t', 1);
  const [file = '', offset, bytes, size, gone] = address.split(' ');
  return {
    line,
    file,
    offset: Number(offset),
    bytes: Number(bytes),
    size: Number(size),
    gone: BigInt(`0x${gone}`),
    ending: rest.slice(address.length),
  };
}

/** The lines that belong to the run, given its bytes. */
export function linesOf({ offset, gone }: Run, bytes: Buffer): SpilledLine[] {
  const lines: SpilledLine[] = [];
  let start = 0;
  for (let index = 0, end = bytes.indexOf('\n') + 1; end > 0; index++, end = bytes.indexOf('\n', end) + 1) {
    const isGone = gone !== 0n && (gone >> BigInt(index)) & 1n;
    if (!isGone)
      lines.push({ text: bytes.toString('utf8', start, end - 1), index, start: offset + start, end: offset + end });
    start = end;
  }
  return lines;
}

/** The line that stands for some of a run's lines, unless they are none. */
export function partOf({ file, ending }: Run, lines: readonly SpilledLine[]): string | undefined {
  const first = lines[0];
  const last = lines.at(-1);
  if (!first || !last) return undefined;
  let gone = (1n << BigInt(last.index - first.index + 1)) - 1n;
  for (const { index } of lines) gone ^= 1n << BigInt(index - first.index);
  const start = /^[^\t]*\t[^\t]*/.exec(first.text)?.[0] ?? '\t';
  const address = [file, first.start, last.end - first.start, lines.length, gone.toString(16)].join(' ');
  return start + RUN_MARK + address + ending;
}
