// Gathers the inline pieces of one paragraph, heading or cell. Each is written in view of its neighbours, so that no
// two fuse into other markup.
import { collapse } from '../text.ts';
import { type Style, type Token, withoutUnfitEmphasis } from './emphasis.ts';
import { BARE_URL, codeSpan, escapeLineStart, escapeTex, escapeText, escapeUrl, spellOutDelimiters } from './escape.ts';

const OPENERS: Record<Style, string> = { strong: '**', emphasis: '*', deleted: '~~', link: '[' };
const SPACE: Token = { kind: 'text', value: ' ' };
const BREAK: Token = { kind: 'break', value: '  \n' };
const BLANK = /[\s\p{Cc}]/u;
const PUNCTUATION = /[!-/:-@[-`{-~]/;

type Place = 'block' | 'heading' | 'cell';

interface Span {
  readonly style: Style;
  readonly closer: string;
}

export class Paragraph {
  private readonly tokens: Token[] = [];
  /** The spans around the next piece. Only the first `begun` have content, and so a token. */
  private readonly spans: Span[] = [];
  private begun = 0;
  /** White space waits for the next piece, so that it falls outside the spans that end or begin here. */
  private gap: Token | undefined;
  private lastPiece: Token | undefined;
  /** The end of the text since the last space. */
  private lastWord = '';
  private isInBareUrl = false;
  private isAtEdgeOfDeletion = false;
  private dollars = 0;
  private readonly place: Place;

  constructor(place: Place = 'block') {
    this.place = place;
  }

  get endsInBreak(): boolean {
    return this.gap === BREAK;
  }

  isWithin(style: Style): boolean {
    return this.spans.some((span) => span.style === style);
  }

  /** Styles what `write` adds. A span with no content leaves nothing. */
  span(style: Style, write: () => void, url?: string): void {
    const closer = url === undefined ? OPENERS[style] : `](${escapeUrl(url)})`;
    this.spans.push({ style, closer });
    write();
    this.spans.pop();
    if (this.begun <= this.spans.length) return;
    this.begun--;
    this.tokens.push({ kind: 'close', style, value: closer });
    this.isAtEdgeOfDeletion ||= style === 'deleted';
  }

  space(): void {
    this.gap ??= SPACE;
  }

  lineBreak(): void {
    this.gap = BREAK;
  }

  text(source: string): void {
    const value = collapse(source);
    if (BLANK.test(source.charAt(0))) this.space();
    if (!value) return;
    this.dollars += value.split('$', 3).length - 1;
    this.add({ kind: 'text', value });
    if (BLANK.test(source.slice(-1))) this.space();
  }

  code(source: string): void {
    const code = collapse(source);
    // No code span can hold these: parsers would end the cell, or take the link for a definition.
    const isUnwritable =
      (this.place === 'cell' && code.includes('\\|')) || (this.isWithin('link') && code.includes(']:'));
    if (!code || isUnwritable) {
      this.text(source);
      return;
    }
    if (BLANK.test(source.charAt(0))) this.space();
    this.add({ kind: 'atom', value: codeSpan(code) });
    if (BLANK.test(source.slice(-1))) this.space();
  }

  formula(tex: string): void {
    const safe = escapeTex(this.place === 'cell' || this.isWithin('link') ? spellOutDelimiters(tex) : tex);
    this.dollars += 2;
    this.add({ kind: 'atom', value: `$${safe}$` });
  }

  image(url: string, alt: string): void {
    this.add({ kind: 'atom', value: `![${escapeText(collapse(alt))}](${escapeUrl(url)})` });
  }

  toMarkdown(): string {
    let markdown = '';
    let text = '';
    let startsLine = true;
    const writeText = (next: string): void => {
      let escaped = escapeText(text);
      // One dollar sign alone opens no formula.
      if (this.dollars > 1) escaped = escaped.replaceAll('$', () => '\\$');
      if (next === '[' && text.endsWith('!')) escaped = `${escaped.slice(0, -1)}\\!`;
      markdown += (startsLine && this.place === 'block' ? escapeLineStart(escaped) : escaped) + next;
      text = '';
    };
    for (const { kind, value } of withoutUnfitEmphasis(this.tokens)) {
      if (kind === 'text') {
        text += value;
        continue;
      }
      writeText(value);
      startsLine = kind === 'break';
    }
    writeText('');
    return this.place === 'cell' ? markdown.replaceAll('|', '\\|') : markdown;
  }

  private add(piece: Token): void {
    const opening = this.spans.slice(this.begun);
    if (this.wouldFuse(piece, opening)) this.space();
    if (this.gap && this.lastPiece) this.tokens.push(this.gap);
    for (const { style } of opening) {
      const last = this.tokens.at(-1);
      const goesOn = last?.kind === 'close' && last.style === style && style !== 'link';
      if (goesOn) this.tokens.pop();
      else this.tokens.push({ kind: 'open', style, value: OPENERS[style] });
    }
    this.tokens.push(piece);
    this.noteLastWord(piece);
    this.begun = this.spans.length;
    this.gap = undefined;
    this.lastPiece = piece;
    this.isAtEdgeOfDeletion = false;
  }

  private wouldFuse({ kind, value }: Token, opening: readonly Span[]): boolean {
    const before = this.lastPiece?.value.at(-1) ?? '';
    if (kind === 'atom' && this.lastPiece?.kind === 'atom' && before === value[0]) return true;
    if (this.isInBareUrl && (kind === 'atom' || opening.length > 0 || this.tokens.at(-1)?.kind === 'close'))
      return true;
    // Tildes may not work beside a letter, and to leave them out would change the meaning.
    if (opening.some(({ style }) => style === 'deleted')) return this.isAtEdgeOfDeletion || !PUNCTUATION.test(before);
    return this.isAtEdgeOfDeletion && !PUNCTUATION.test(value.charAt(0));
  }

  private noteLastWord({ kind, value }: Token): void {
    const start = value.lastIndexOf(' ') + 1;
    const goesOn = kind === 'text' && start === 0 && !this.gap;
    const word = kind === 'text' ? (goesOn ? this.lastWord : '') + value.slice(start) : '';
    this.isInBareUrl = !this.isWithin('link') && ((goesOn && this.isInBareUrl) || BARE_URL.test(word));
    this.lastWord = word.slice(-3);
  }
}
