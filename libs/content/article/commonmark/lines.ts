/** Each level indents every line within it, so quotes and lists nest no deeper. */
const MAX_DEPTH = 12;

interface Container {
  /** Goes before the container's first line. Undefined once that is written. */
  marker: string | undefined;
  readonly indent: string;
  /** No blank line goes before it. */
  readonly isTight: boolean;
}

/** The lines of a document, inside the quotes and list items that are open. One that stays empty leaves nothing. */
export class Lines {
  private readonly lines: string[] = [];
  private readonly containers: Container[] = [];

  get count(): number {
    return this.lines.length;
  }

  get depth(): number {
    return this.containers.length;
  }

  /** Whether the innermost container has a line yet. */
  get hasBegun(): boolean {
    return this.containers.at(-1)?.marker === undefined;
  }

  openQuote(): void {
    this.open({ marker: '> ', indent: '> ', isTight: false });
  }

  openItem(marker: string, isTight: boolean): void {
    this.open({ marker, indent: ' '.repeat(marker.length), isTight });
  }

  closeTo(depth: number): void {
    this.containers.length = depth;
  }

  addBlock(block: string): void {
    if (!block) return;
    const { containers, lines } = this;
    const isTight = containers.find(({ marker }) => marker !== undefined)?.isTight;
    const begun = containers.map(({ marker, indent }) => (marker === undefined ? indent : ''));
    if (lines.length > 0 && !isTight) lines.push(begun.join('').trimEnd());
    let prefix = containers.map(({ marker, indent }) => marker ?? indent).join('');
    const indent = containers.map((container) => container.indent).join('');
    for (const line of block.split('\n')) {
      lines.push(line ? prefix + line : prefix.trimEnd());
      prefix = indent;
    }
    for (const container of containers) container.marker = undefined;
  }

  toString(): string {
    return this.lines.join('\n');
  }

  private open(container: Container): void {
    if (this.containers.length < MAX_DEPTH) this.containers.push(container);
  }
}
