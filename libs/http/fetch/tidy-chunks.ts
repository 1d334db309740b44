const MAX_LINE_LENGTH = 16 * 1024;
const LF = 0x0a;
const LINE_END = Buffer.from('\r\n');
const LAST_CHUNK = Buffer.from('0\r\n\r\n');
const SLOPPY_SIZE = /^[\da-f]{1,13}(?=[ \t]*(?:;|$))/i;

/**
 * Rewrites the lines between a body's chunks, and passes their data on untouched for undici to de-chunk.
 * Browsers take padded sizes, bare line feeds and any trailer, where undici would give the page up.
 */
export class ChunkTidier {
  private readonly emit: (bytes: Buffer) => void;
  private state: 'chunks' | 'trailer' | 'done' = 'chunks';
  private line = '';
  private dataLeft = 0;

  constructor(emit: (bytes: Buffer) => void) {
    this.emit = emit;
  }

  /** False when the bytes make no sense as chunks, or run past the last one. */
  add(piece: Buffer): boolean {
    let at = 0;
    while (at < piece.length && this.state !== 'done') {
      if (this.dataLeft > 0) {
        const data = piece.subarray(at, at + this.dataLeft);
        at += data.length;
        this.passData(data);
        continue;
      }
      const feed = piece.indexOf(LF, at);
      const end = feed < 0 ? piece.length : feed + 1;
      this.line += piece.toString('latin1', at, end);
      at = end;
      if (this.line.length > MAX_LINE_LENGTH) return false;
      if (feed >= 0 && !this.passLine()) return false;
    }
    return at === piece.length;
  }

  /** A server that closes after its last chunk has sent the whole body, even without the final blank line. */
  end(): void {
    if (this.state === 'trailer') this.finish();
  }

  private passData(data: Buffer): void {
    this.emit(data);
    this.dataLeft -= data.length;
    if (this.dataLeft === 0) this.emit(LINE_END);
  }

  private passLine(): boolean {
    const line = this.line.trim();
    this.line = '';
    if (line === '') this.end();
    if (line === '' || this.state === 'trailer') return true;
    const size = SLOPPY_SIZE.exec(line.replace(/^0+(?=[\da-f])/i, ''))?.[0];
    if (size === undefined) return false;
    this.dataLeft = Number.parseInt(size, 16);
    if (this.dataLeft === 0) this.state = 'trailer';
    else this.emit(Buffer.from(`${size}\r\n`, 'latin1'));
    return true;
  }

  private finish(): void {
    this.state = 'done';
    this.emit(LAST_CHUNK);
  }
}
