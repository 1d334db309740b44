const CHUNK = 1 << 16;

/** Node `n` is linked from `sources[starts[n]]` up to `sources[starts[n + 1]]`. */
export interface InLinks {
  readonly starts: Uint32Array;
  readonly sources: Uint32Array;
}

/** Links between nodes that are numbered from 0, in 8 bytes each. Self-links and repeats do not count. */
export class EdgeList {
  private readonly full: Uint32Array[] = [];
  private chunk = new Uint32Array(CHUNK);
  private used = 0;

  add(from: number, to: number): void {
    if (from === to) return;
    if (this.used === CHUNK) {
      this.full.push(this.chunk);
      this.chunk = new Uint32Array(CHUNK);
      this.used = 0;
    }
    this.chunk[this.used++] = from;
    this.chunk[this.used++] = to;
  }

  byTarget(nodes: number): InLinks {
    const starts = new Uint32Array(nodes + 1);
    this.each((_, to) => {
      starts[to + 1] = (starts[to + 1] ?? 0) + 1;
    });
    for (let node = 0; node < nodes; node++) starts[node + 1] = (starts[node + 1] ?? 0) + (starts[node] ?? 0);
    const sources = new Uint32Array(starts[nodes] ?? 0);
    const next = starts.slice();
    this.each((from, to) => {
      const at = next[to] ?? 0;
      sources[at] = from;
      next[to] = at + 1;
    });
    return withoutRepeats({ starts, sources });
  }

  private each(visit: (from: number, to: number) => void): void {
    for (const chunk of [...this.full, this.chunk.subarray(0, this.used)]) {
      for (let at = 0; at < chunk.length; at += 2) visit(chunk[at] ?? 0, chunk[at + 1] ?? 0);
    }
  }
}

function withoutRepeats({ starts, sources }: InLinks): InLinks {
  const nodes = starts.length - 1;
  const lastTarget = new Int32Array(nodes).fill(-1);
  let kept = 0;
  for (let node = 0, at = 0; node < nodes; node++) {
    for (const end = starts[node + 1] ?? 0; at < end; at++) {
      const source = sources[at] ?? 0;
      if (lastTarget[source] !== node) sources[kept++] = source;
      lastTarget[source] = node;
    }
    starts[node + 1] = kept;
  }
  return { starts, sources: sources.subarray(0, kept) };
}
