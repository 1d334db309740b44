// A small tree on htmlparser2's tokenizer. Its Parser takes quadratic time on deep nesting, and twice the CPU.
import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { Tokenizer } from 'htmlparser2';
import { Attributes } from './attributes.ts';
import { createElement, NO_ATTRIBUTES } from './elements.ts';
import { nameAt } from './names.ts';
import { type ElementAttributes, endsWhenOpening, isBlock, isVoid, type PageElement } from './tags.ts';

/** Deeper elements become siblings, as in a browser. So whatever walks a tree may recurse. */
const MAX_DEPTH = 160;

/** Scripts and styles are often most of a page, and a search finds their end tags faster than the tokenizer does. */
const SKIPPED = new Map([
  ['script', /<\/script[\t\n\f\r />]/gi],
  ['style', /<\/style[\t\n\f\r />]/gi],
]);

const ignore = (): void => {};

class TreeBuilder {
  private readonly rootAttributes = new Map<string, string>();
  readonly root: PageElement = {
    tag: 'html',
    block: true,
    attributes: this.rootAttributes,
    parent: undefined,
    children: [],
  };
  private current = this.root;
  private depth = 0;
  /** How many `svg` and `math` elements are open. */
  private foreignDepth = 0;

  get inForeignContent(): boolean {
    return this.foreignDepth > 0;
  }

  open(tag: string, attributes: ElementAttributes, selfClosing: boolean): void {
    if (tag === 'html' || tag === 'body' || tag === 'head') {
      for (const [name, value] of attributes) {
        const held = this.rootAttributes.get(name);
        this.rootAttributes.set(name, held && name === 'class' ? `${held} ${value}` : held || value);
      }
      return;
    }
    const block = isBlock(tag);
    if (block || tag === 'a' || tag === 'rt') this.closeThrough(endsWhenOpening(tag, this.current));
    if (this.depth === MAX_DEPTH) this.pop();
    const element: PageElement = { tag, block, attributes, parent: this.current, children: [] };
    this.current.children.push(element);
    const foreign = tag === 'svg' || tag === 'math';
    // XHTML's `<a id="x"/>` is meant to be empty. A browser reads `<div/>` as `<div>`, and pages rely on that.
    if (isVoid(tag) || (selfClosing && (foreign || this.inForeignContent || tag === 'a'))) return;
    if (foreign) this.foreignDepth++;
    this.current = element;
    this.depth++;
  }

  close(tag: string): void {
    let element = this.current;
    const crossesCells = tag === 'table' || tag === 'tr' || tag === 'tbody' || tag === 'thead';
    while (element.parent && element.tag !== tag) {
      // A stray end tag stays within its table cell, and an inline one within its block.
      if (element.tag === 'table' || (element.tag === 'td' && !crossesCells)) return;
      if (element.block && tag === 'span') return;
      element = element.parent;
    }
    if (element.parent) this.closeThrough(element);
    else if (tag === 'p' || tag === 'br') this.open('br', NO_ATTRIBUTES, true);
    else if (/^h[1-6]$/.test(tag) && /^h[1-6]$/.test(this.current.tag)) this.pop();
  }

  text(source: string): void {
    const { tag, attributes, children } = this.current;
    if (tag !== 'script' && tag !== 'style') children.push(source.includes('&') ? decodeHTML(source) : source);
    else if (attributes.get('type')?.startsWith('math/tex')) children.push(source);
  }

  /** React ends the stand-in for a streamed block with a comment, which is kept as an empty `template`. */
  comment(source: string): void {
    if (source === '/$') this.current.children.push(createElement('template', this.current, []));
  }

  private closeThrough(element: PageElement | undefined): void {
    while (element && this.current !== element.parent) this.pop();
  }

  private pop(): void {
    const { tag, parent = this.root } = this.current;
    if (tag === 'svg' || tag === 'math') this.foreignDepth--;
    this.current = parent;
    this.depth--;
  }
}

/** The page under one root, which has the attributes of `<html>` and `<body>` and the children of head and body. */
export function parseTree(html: string): PageElement {
  const tree = new TreeBuilder();
  let rest = html;
  /** Where in `rest` the tokenizer is to go on, once it has paused. */
  let resumeAt = 0;
  let tag = '';
  let name = '';
  let value = '';
  let attributes: Attributes | undefined;
  const tokenizer: Tokenizer = new Tokenizer(
    { decodeEntities: false },
    {
      onopentagname(start, end) {
        tag = nameAt(rest, start, end);
        attributes = undefined;
      },
      onattribname(start, end) {
        name = nameAt(rest, start, end);
        value = '';
      },
      onattribdata(start, end) {
        value += rest.slice(start, end);
      },
      onattribend() {
        attributes ??= new Attributes();
        attributes.add(name, value.includes('&') ? decodeHTMLAttribute(value) : value);
      },
      onopentagend(end) {
        tree.open(tag, attributes ?? NO_ATTRIBUTES, false);
        const endTag =
          tree.inForeignContent || attributes?.get('type')?.startsWith('math/') ? undefined : SKIPPED.get(tag);
        if (!endTag) return;
        endTag.lastIndex = end;
        resumeAt = endTag.exec(rest)?.index ?? rest.length;
        tokenizer.pause();
      },
      onselfclosingtag: () => tree.open(tag, attributes ?? NO_ATTRIBUTES, true),
      onclosetag: (start, end) => tree.close(nameAt(rest, start, end)),
      ontext: (start, end) => tree.text(rest.slice(start, end)),
      isInForeignContext: () => tree.inForeignContent,
      onattribentity: ignore,
      ontextentity: ignore,
      oncdata: ignore,
      oncomment: (start, end, closing) => tree.comment(rest.slice(start, end - closing)),
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  tokenizer.write(rest);
  while (!tokenizer.running) {
    rest = rest.slice(resumeAt);
    tokenizer.reset();
    tokenizer.write(rest);
  }
  tokenizer.end();
  return tree.root;
}
