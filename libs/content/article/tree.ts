// A small tree of a page. htmlparser2's Parser takes quadratic time on deep nesting, and several times the CPU.
import type { LinkTap } from '../parse/link-tap.ts';
import { TagReader } from '../parse/tag-reader.ts';
import { Attributes, CurrentTag, NO_ATTRIBUTES } from './attributes.ts';
import { createElement } from './elements.ts';
import { DecodedMarkup, type PageMarkup } from './markup.ts';
import { endsWhenOpening, isHeading, kindOf, type PageElement, type TagKind } from './tags.ts';

/** Deeper elements become siblings, as in a browser. So whatever walks a tree may recurse. */
const MAX_DEPTH = 160;
/** React ends the stand-in for a streamed block with this comment, which is kept as an empty `template`. */
const END_OF_STAND_IN = '<!--/$-->';

class TreeBuilder {
  private readonly page: PageMarkup;
  private readonly tags: TagReader;
  private readonly tap: LinkTap | undefined;
  private readonly tag: CurrentTag;
  private readonly rootAttributes = new Map<string, string>();
  private readonly root: PageElement = {
    tag: 'html',
    block: true,
    attributes: NO_ATTRIBUTES,
    parent: undefined,
    children: [],
  };
  private current = this.root;
  private depth = 0;
  /** How many `svg` and `math` elements are open. */
  private foreignDepth = 0;

  constructor(page: PageMarkup, tap: LinkTap | undefined) {
    this.page = page;
    this.tags = tap?.tags ?? new TagReader(page.markup);
    this.tap = tap;
    this.tag = new CurrentTag(page, this.tags);
  }

  build(): PageElement {
    const { tags } = this;
    for (;;) {
      const token = tags.next(true);
      this.addText(tags.textBefore());
      if (token === 'start') this.startTag();
      else if (token === 'end') this.endTag(kindOf(tags.name).name);
      else if (token === 'other') this.comment();
      else if (token === 'cdata') this.tap?.cdata();
      else break;
    }
    this.root.attributes = new Attributes(this.rootAttributes);
    return this.root;
  }

  private startTag(): void {
    const { tags } = this;
    const kind = kindOf(tags.name);
    const { name } = kind;
    const startsRawText = kind.holdsRawText && this.foreignDepth === 0;
    this.tap?.startTag(startsRawText);
    if (name === 'html' || name === 'body' || name === 'head') {
      this.addRootAttributes();
      return;
    }
    const element = this.add(kind, this.tag.keep());
    const isForeign = name === 'svg' || name === 'math';
    // XHTML's `<a id="x"/>` is meant to be empty. A browser reads `<div/>` as `<div>`, and pages rely on that.
    if (kind.isVoid || (tags.selfClosing && (isForeign || this.foreignDepth > 0 || name === 'a'))) return;
    if (isForeign) this.foreignDepth++;
    this.current = element;
    this.depth++;
    if (startsRawText) this.addText(tags.readRawText());
  }

  private addRootAttributes(): void {
    for (const [name, value] of this.tag) {
      const held = this.rootAttributes.get(name);
      this.rootAttributes.set(name, held && name === 'class' ? `${held} ${value}` : held || value);
    }
  }

  private add({ name: tag, isBlock: block }: TagKind, attributes: Attributes): PageElement {
    if (block || tag === 'a' || tag === 'rt') this.closeThrough(endsWhenOpening(tag, this.current));
    if (this.depth === MAX_DEPTH) this.pop();
    const element: PageElement = { tag, block, attributes, parent: this.current, children: [] };
    this.current.children.push(element);
    return element;
  }

  private endTag(tag: string): void {
    this.tap?.endTag();
    let element = this.current;
    const crossesCells = tag === 'table' || tag === 'tr' || tag === 'tbody' || tag === 'thead';
    while (element.parent && element.tag !== tag) {
      // A stray end tag stays within its table cell, and an inline one within its block.
      if (element.tag === 'table' || (element.tag === 'td' && !crossesCells)) return;
      if (element.block && tag === 'span') return;
      element = element.parent;
    }
    if (element.parent) this.closeThrough(element);
    else if (tag === 'p' || tag === 'br') this.add(kindOf('br'), NO_ATTRIBUTES);
    else if (isHeading(tag) && isHeading(this.current.tag)) this.pop();
  }

  private addText(piece: string): void {
    if (piece === '') return;
    const { tag, attributes, children } = this.current;
    if (tag !== 'script' && tag !== 'style') children.push(this.page.text(piece));
    else if (attributes.get('type')?.startsWith('math/tex')) children.push(this.page.literal(piece));
  }

  private comment(): void {
    if (!this.page.markup.startsWith(END_OF_STAND_IN, this.tags.start)) return;
    this.current.children.push(createElement('template', this.current, []));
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
export function parseTree(page: PageMarkup | string, tap?: LinkTap): PageElement {
  return new TreeBuilder(typeof page === 'string' ? new DecodedMarkup(page) : page, tap).build();
}
