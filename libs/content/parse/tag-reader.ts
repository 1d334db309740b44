// The HTML standard's tokenizer, reduced to finding tags. It is our own because htmlparser2's alone costs as
// much as all of readHtml does with this one. A differential test holds it to parse5.

const TAB = 0x09;
const LINE_FEED = 0x0a;
const FORM_FEED = 0x0c;
const RETURN = 0x0d;
const SPACE = 0x20;
const BANG = 0x21;
const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const LESS = 0x3c;
const EQUALS = 0x3d;
const GREATER = 0x3e;
const QUESTION = 0x3f;

function isSpace(code: number): boolean {
  return (
    code <= SPACE && (code === SPACE || code === LINE_FEED || code === TAB || code === RETURN || code === FORM_FEED)
  );
}

function isLetter(code: number): boolean {
  return (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
}

function endsName(code: number): boolean {
  return code <= GREATER && (code === GREATER || code === SLASH || isSpace(code));
}

/** `other` is a comment, a doctype or the like; `done` is the end of the page, which may follow text too. */
export type Token = 'start' | 'end' | 'cdata' | 'other' | 'done';

const COMMENT_END = /--!?>/g;
const SCRIPT_MARKS = /<!(?=--)|-->|<\/?script[\t\n\f\r />]/gi;

/**
 * A pattern for `skip`: a run of text and of tidily written tags, none of which starts one of these elements. It takes
 * about half the time of reading them. Its loops are bounded, since each round takes room on the matcher's stack.
 */
export function runWithout(names: string): RegExp {
  const space = '[ \\t\\n\\r]';
  const name = '[a-z][\\w:-]*';
  const attribute = `${space}+${name}(?:="[^"]*"|='[^']*')?`;
  const startTag = `(?!(?:${names.replaceAll(' ', '|')})[^\\w:-])${name}(?:${attribute}){0,32}${space}*/?`;
  return new RegExp(`(?:[^<]*<(?:/${name}|${startTag})>){1,256}`, 'iy');
}

/** Tag names by their hash. Pages use the same few over and over, so each is made once. */
const recentNames: string[] = new Array(1024).fill('');

/** A cursor over a page's tags. It allocates next to nothing, and values come back as written, undecoded. */
export class TagReader {
  /** The current tag's name, in lower case. */
  name = '';
  selfClosing = false;
  private readonly html: string;
  private at: number;
  private textStart = 0;
  private tokenStart = 0;
  /** Four offsets an attribute: where its name and its value start and end. */
  private readonly spans: number[] = [];
  private spanCount = 0;

  constructor(html: string, from = 0) {
    this.html = html;
    this.at = from;
  }

  /** Where the current token starts. */
  get start(): number {
    return this.tokenStart;
  }

  /** How far the page has been read. */
  get end(): number {
    return this.at;
  }

  next(allowCdata = false): Token {
    const { html } = this;
    this.textStart = this.at;
    for (let at = this.at; at < html.length; at++) {
      if (html.charCodeAt(at) !== LESS) at = html.indexOf('<', at);
      if (at < 0 || at + 2 > html.length) break;
      this.tokenStart = at;
      const first = html.charCodeAt(at + 1);
      if (isLetter(first)) return this.readTag(at + 1) ? 'start' : 'done';
      if (first === SLASH && isLetter(html.charCodeAt(at + 2))) return this.readTag(at + 2) ? 'end' : 'done';
      if (first === BANG || first === SLASH || first === QUESTION) return this.readDeclaration(at, allowCdata);
    }
    this.tokenStart = html.length;
    this.at = html.length;
    return 'done';
  }

  skip(run: RegExp): void {
    run.lastIndex = this.at;
    while (run.test(this.html)) this.at = run.lastIndex;
  }

  /** The text between the previous token and this one. */
  textBefore(): string {
    return this.html.slice(this.textStart, this.tokenStart);
  }

  /** The content of the current `cdata` token. */
  cdata(): string {
    return this.html.slice(this.tokenStart + '<![CDATA['.length, this.at - ']]>'.length);
  }

  /** The current tag's first attribute of this lower-case name. */
  attribute(name: string): string | undefined {
    const { html, spans } = this;
    for (let span = 0; span < this.spanCount; span += 4) {
      const start = spans[span] as number;
      if (spans[span + 1] === start + name.length && this.spells(name, start)) {
        return html.slice(spans[span + 2], spans[span + 3]);
      }
    }
    return undefined;
  }

  /** Whether the current tag has several attributes, and its text matches. */
  hasAttributesLike(pattern: RegExp): boolean {
    return this.spanCount > 4 && pattern.test(this.html.slice(this.tokenStart, this.at));
  }

  /** The current tag's attributes, with their names in lower case. */
  *attributes(): Generator<[name: string, value: string]> {
    const { html, spans } = this;
    for (let span = 0; span < this.spanCount; span += 4) {
      yield [html.slice(spans[span], spans[span + 1]).toLowerCase(), html.slice(spans[span + 2], spans[span + 3])];
    }
  }

  /** Where each of the current tag's attributes lies, from its name to its closing quote. */
  *attributeSpans(): Generator<{ name: string; start: number; end: number }> {
    const { html, spans } = this;
    for (let span = 0; span < this.spanCount; span += 4) {
      const [start = 0, nameEnd, valueStart = 0, valueEnd = 0] = spans.slice(span, span + 4);
      const isQuoted = /["']/.test(html.charAt(valueStart - 1)) && html[valueEnd] === html[valueStart - 1];
      yield { name: html.slice(start, nameEnd).toLowerCase(), start, end: isQuoted ? valueEnd + 1 : valueEnd };
    }
  }

  /** Takes the content of the element that was just started as text, up to its end tag. */
  readRawText(): string {
    const start = this.at;
    const end = this.findRawTextEnd();
    this.at = end < 0 ? this.html.length : end;
    return this.html.slice(start, this.at);
  }

  /** False when the page ends inside the tag, which browsers then drop. */
  private readTag(nameStart: number): boolean {
    const { html } = this;
    const { length } = html;
    let at = nameStart;
    let hash = 0;
    for (; at < length; at++) {
      const code = html.charCodeAt(at);
      if (endsName(code)) break;
      hash = (hash * 31 + code) & 0xffffff;
    }
    this.name = this.nameAt(nameStart, at, hash);
    this.spanCount = 0;
    this.selfClosing = false;
    while (at < length) {
      const code = html.charCodeAt(at);
      if (code === GREATER) {
        this.at = at + 1;
        return true;
      }
      this.selfClosing = code === SLASH;
      at = endsName(code) ? at + 1 : this.readAttribute(at);
    }
    this.at = length;
    return false;
  }

  private readAttribute(nameStart: number): number {
    const { html } = this;
    const { length } = html;
    let at = nameStart + 1;
    for (; at < length; at++) {
      const code = html.charCodeAt(at);
      if (code === EQUALS || endsName(code)) break;
    }
    const nameEnd = at;
    at = this.skipSpace(at);
    if (at === length || html.charCodeAt(at) !== EQUALS) return this.addAttribute(nameStart, nameEnd, at, at);
    const valueStart = this.skipSpace(at + 1);
    const quote = html.charCodeAt(valueStart);
    if (quote === QUOTE || quote === APOSTROPHE) {
      const close = html.indexOf(quote === QUOTE ? '"' : "'", valueStart + 1);
      return close < 0 ? length : this.addAttribute(nameStart, nameEnd, valueStart + 1, close) + 1;
    }
    for (at = valueStart; at < length; at++) {
      const code = html.charCodeAt(at);
      if (code === GREATER || isSpace(code)) break;
    }
    return this.addAttribute(nameStart, nameEnd, valueStart, at);
  }

  private addAttribute(nameStart: number, nameEnd: number, valueStart: number, valueEnd: number): number {
    const { spans, spanCount } = this;
    spans[spanCount] = nameStart;
    spans[spanCount + 1] = nameEnd;
    spans[spanCount + 2] = valueStart;
    spans[spanCount + 3] = valueEnd;
    this.spanCount += 4;
    return valueEnd;
  }

  private readDeclaration(start: number, allowCdata: boolean): Token {
    const { html } = this;
    const isCdata = allowCdata && html.startsWith('<![CDATA[', start);
    if (html.startsWith('<!--', start) && !html.startsWith('>', start + 4) && !html.startsWith('->', start + 4)) {
      COMMENT_END.lastIndex = start + 4;
      this.at = COMMENT_END.test(html) ? COMMENT_END.lastIndex : html.length;
    } else {
      const mark = isCdata ? ']]>' : '>';
      const close = html.indexOf(mark, start + 2);
      this.at = (close < 0 ? html.length : close) + mark.length;
    }
    return isCdata ? 'cdata' : 'other';
  }

  /** -1 where the text runs to the end of the page, as that of `plaintext` always does. */
  private findRawTextEnd(): number {
    if (this.name === 'plaintext') return -1;
    return this.name === 'script' ? this.findScriptEnd() : this.findEndTag();
  }

  private findEndTag(): number {
    const { html, name } = this;
    let at = html.indexOf('</', this.at);
    while (at >= 0 && !(this.spells(name, at + 2) && endsName(html.charCodeAt(at + 2 + name.length)))) {
      at = html.indexOf('</', at + 2);
    }
    return at;
  }

  /** Inside `<!--`, a `<script>` hides the next `</script>`. */
  private findScriptEnd(): number {
    let state: 'plain' | 'escaped' | 'nested' = 'plain';
    SCRIPT_MARKS.lastIndex = this.at;
    for (let mark = SCRIPT_MARKS.exec(this.html); mark; mark = SCRIPT_MARKS.exec(this.html)) {
      if (mark[0] === '-->') state = 'plain';
      else if (mark[0] === '<!') state = state === 'plain' ? 'escaped' : state;
      else if (!mark[0].startsWith('</')) state = state === 'escaped' ? 'nested' : state;
      else if (state === 'nested') state = 'escaped';
      else return mark.index;
    }
    return -1;
  }

  private skipSpace(from: number): number {
    let at = from;
    while (at < this.html.length && isSpace(this.html.charCodeAt(at))) at++;
    return at;
  }

  private spells(lowerCase: string, start: number): boolean {
    for (let index = 0; index < lowerCase.length; index++) {
      const code = this.html.charCodeAt(start + index);
      if ((code >= 0x41 && code <= 0x5a ? code | 0x20 : code) !== lowerCase.charCodeAt(index)) return false;
    }
    return true;
  }

  private nameAt(start: number, end: number, hash: number): string {
    const known = recentNames[hash & 1023] as string;
    if (known.length === end - start && this.spells(known, start)) return known;
    const name = this.html.slice(start, end).toLowerCase();
    // V8 copies a slice this short, so a name that is kept holds no page alive.
    if (name.length <= 12) recentNames[hash & 1023] = name;
    return name;
  }
}
