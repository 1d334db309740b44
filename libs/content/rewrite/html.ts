// It scans a page's bytes. The characters that shape a tag are never part of a wider one, but in a few encodings.
import { decodeHTMLAttribute } from 'entities/decode';
import { RAW_TEXT, traitsOf } from '../parse/elements.ts';
import { decodeText, sniffEncoding } from '../parse/encoding.ts';
import { readHtml } from '../parse/html.ts';
import { mediaTypeOf } from '../parse/media-type.ts';
import { TagReader } from '../parse/tag-reader.ts';
import { retargetAttributes } from './attributes.ts';
import { asciiCss, retargetCss } from './css.ts';
import { type Edit, type Retarget, type Rewriting, retargeter, withEdits } from './edits.ts';
import { retargetModules } from './script.ts';

export interface HtmlRewriting extends Rewriting {
  /** Markup in ASCII, which goes before all else in the head. */
  readonly prologue?: string;
  /** The page will be opened as a file: with no base, no headers that name its encoding, and no origin. */
  readonly isForFile?: boolean;
  readonly dropsScripts?: boolean;
}

/** Pages in these become UTF-8. */
const NOT_ASCII_BASED = /^(?:utf-16|iso-2022-jp|replacement)/;
/** A hash no longer fits a rewritten file, and a ping is a request that nobody asked for. */
const OUTDATED_ATTRIBUTES = ['integrity', 'ping'];

const attributeText = (value: string): string =>
  value.replace(/["&<]|[^\0-\x7f]/gu, (character) => `&#${character.codePointAt(0)};`);

class HtmlEditor {
  private readonly edits: Edit[] = [];
  private readonly markup: string;
  private readonly charset: string;
  private readonly rewriting: HtmlRewriting;
  private readonly isXml: boolean;
  private readonly retarget: Retarget;
  private readonly tags: TagReader;
  /** Until it is placed. */
  private prologue: string;

  constructor(body: Buffer, charset: string, rewriting: HtmlRewriting) {
    const { url, contentType, prologue = '', isForFile } = rewriting;
    const { base } = readHtml(body, { url, contentType, agents: [], encoding: { charset, source: 'header' } });
    this.markup = body.toString('latin1');
    this.charset = charset;
    this.rewriting = rewriting;
    this.isXml = mediaTypeOf(contentType, body)?.endsWith('+xml') ?? false;
    this.retarget = retargeter(rewriting, base, charset);
    this.tags = new TagReader(this.markup);
    this.prologue = isForFile && !this.isXml ? `<meta charset="${charset}">${prologue}` : prologue;
  }

  run(): Buffer {
    const { tags } = this;
    for (let token = tags.next(this.isXml); token !== 'done'; token = tags.next(this.isXml)) {
      if (token === 'start') this.element();
    }
    if (!this.isXml) this.placePrologue(this.markup.length);
    return Buffer.from(withEdits(this.markup, this.edits), 'latin1');
  }

  private element(): void {
    const { tags } = this;
    const { name, start, end } = tags;
    if (name !== 'html' && name !== 'head') this.placePrologue(start);
    const isDropped = this.isDropped();
    if (isDropped) this.edits.push({ start, end, text: '' });
    else this.editAttributes();
    if (name === 'head') this.placePrologue(end);
    // In SVG a closed tag has no content, and HTML's own `<script/>` is too rare to tell from it.
    if (!(traitsOf(name) & RAW_TEXT) || tags.selfClosing) return;
    const content = tags.readRawText();
    if (isDropped) tags.next();
    const text = isDropped ? '' : this.editedContent(content);
    if (isDropped || text !== content) this.edits.push({ start: end, end: tags.end, text });
  }

  private placePrologue(at: number): void {
    if (this.prologue) this.edits.push({ start: at, end: at, text: this.prologue });
    this.prologue = '';
  }

  private isDropped(): boolean {
    const { name } = this.tags;
    const { isForFile = false, dropsScripts = false } = this.rewriting;
    if (name === 'base') return isForFile;
    if (name === 'script') return dropsScripts;
    if (name === 'link') {
      const rel = this.attribute('rel') ?? '';
      const isHint = /^\s*(?:(?:preconnect|dns-prefetch)\s*)+$/i.test(rel);
      return isHint || (dropsScripts && (/modulepreload|prefetch/i.test(rel) || this.attribute('as') === 'script'));
    }
    return name === 'meta' && /^content-security-policy$/i.test(this.attribute('http-equiv') ?? '');
  }

  private editAttributes(): void {
    const { tags } = this;
    const values = retargetAttributes(tags.name, (name) => this.attribute(name), this.retarget);
    for (const { name, start, end } of tags.attributeSpans()) {
      const value = values.get(name);
      if (OUTDATED_ATTRIBUTES.includes(name) || (name === 'crossorigin' && this.rewriting.isForFile)) {
        this.edits.push({ start, end, text: '' });
      } else if (value !== undefined && value !== this.attribute(name)) {
        this.edits.push({ start, end, text: `${name}="${attributeText(value)}"` });
      }
    }
  }

  private editedContent(content: string): string {
    const { name } = this.tags;
    if (name === 'script' && !this.rewriting.isForFile) {
      return retargetModules(content, this.retarget, this.attribute('type') === 'importmap');
    }
    if (name !== 'style') return content;
    const css = this.decoded(content);
    const edited = retargetCss(css, this.retarget);
    return edited === css ? content : asciiCss(edited);
  }

  private decoded(piece: string): string {
    return /[\x80-\xff]/.test(piece) ? decodeText(Buffer.from(` ${piece}`, 'latin1'), this.charset).slice(1) : piece;
  }

  private attribute(name: string): string | undefined {
    const written = this.tags.attribute(name);
    return written && decodeHTMLAttribute(this.decoded(written));
  }
}

/** Also for XHTML and SVG. `charset` is the result's, and nearly always the page's own. */
export function rewriteHtml(body: Buffer, rewriting: HtmlRewriting): { body: Buffer; charset: string } {
  const { charset } = sniffEncoding(body, rewriting.contentType);
  if (!NOT_ASCII_BASED.test(charset)) return { body: new HtmlEditor(body, charset, rewriting).run(), charset };
  const asUtf8 = Buffer.from(`\ufeff${decodeText(body, charset)}`);
  return { body: new HtmlEditor(asUtf8, 'utf-8', rewriting).run(), charset: 'utf-8' };
}
