import { printable } from '../../libs/base/index.ts';

const ERASE = '\r\x1b[K';

/** Standard error, with one live line at the bottom when it is a terminal. */
class Screen {
  readonly isLive = process.stderr.isTTY === true && process.env.TERM !== 'dumb';
  private line = '';

  print(text: string): void {
    process.stderr.write(this.line ? `${ERASE}${text}${this.line}` : text);
  }

  progress(text: string): void {
    if (!this.isLive || (!text && !this.line)) return;
    this.line = printable(text).slice(0, (process.stderr.columns || 80) - 1);
    process.stderr.write(`${ERASE}${this.line}`);
  }
}

export const screen = new Screen();
