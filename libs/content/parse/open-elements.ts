// Tree construction without the tree: just enough to tell whether a tag is HTML, SVG or MathML, and whether it counts.
import * as is from './elements.ts';
import type { TagReader } from './tag-reader.ts';

export type Namespace = 'html' | 'svg' | 'math';

interface OpenElement {
  readonly name: string;
  readonly namespace: Namespace;
  readonly traits: number;
  /** The namespace of its children: HTML again inside `foreignObject` and its like. */
  readonly content: Namespace;
  /** It is, or is inside, a template, whose content is no part of the page. */
  readonly inert: boolean;
}

/** Past this depth the outer half is forgotten, which bounds what an end tag costs. No link is lost by it. */
const MAX_DEPTH = 128;
const BODY: OpenElement = { name: '', namespace: 'html', traits: is.SPECIAL | is.SCOPE, content: 'html', inert: false };

/** The elements that `OpenElements` must hear of even when it skims. */
export const NEVER_SKIMMED = 'svg math template frameset';

/**
 * When it skims, it keeps only what is open inside SVG, MathML and templates, since plain HTML around them matters only
 * if they are misnested. It then sets `needsFullRead`, and the page is read again without skimming.
 */
export class OpenElements {
  needsFullRead = false;
  private current = BODY;
  private readonly outer: OpenElement[] = [];
  private frameset: 'possible' | 'ruled-out' | 'open' | 'closed' = 'possible';
  private framesetDepth = 0;
  private readonly isXml: boolean;
  private readonly skims: boolean;

  constructor(isXml: boolean, skims: boolean) {
    this.isXml = isXml;
    this.skims = skims;
    if (skims) this.frameset = 'ruled-out';
  }

  /** True while plain HTML tags change nothing here. */
  get isSkimming(): boolean {
    return this.skims && this.current === BODY;
  }

  get allowsCdata(): boolean {
    return this.isXml || this.current.content !== 'html';
  }

  /** The name of the innermost open element. */
  get name(): string {
    return this.current.name;
  }

  get inert(): boolean {
    return this.current.inert;
  }

  /** Text rules a frameset out. */
  passText(tags: TagReader): void {
    if (this.frameset === 'possible' && /[^\t\n\f\r \0]/.test(tags.textBefore())) this.frameset = 'ruled-out';
  }

  /** Opens the element and gives its namespace, or undefined where browsers ignore the tag. */
  start(tag: TagReader, traits: number): Namespace | undefined {
    const { name } = tag;
    if (this.framesetDepth > 0 || this.frameset === 'closed') return this.startInFrameset(name);
    if (this.current.content !== 'html' && !this.isXml && endsForeign(tag, traits)) this.leaveForeign();
    const namespace = this.namespaceOf(name);
    if (namespace !== 'html') {
      const holdsHtml = isIntegrationPoint(tag, namespace);
      const isBarrier = holdsHtml || (namespace === 'math' && name === 'annotation-xml');
      if (!tag.selfClosing) this.push(name, namespace, isBarrier ? BODY.traits : 0, holdsHtml ? 'html' : namespace);
      return namespace;
    }
    if (this.frameset === 'possible') this.trackFrameset(tag, traits);
    else if (name === 'frameset') this.needsFullRead = this.skims;
    if (name === 'frame' && !this.isXml) return undefined;
    if (traits & (is.VOID | is.ROOT) || (this.isXml && tag.selfClosing)) return namespace;
    if (traits & is.TABLE_PART && name !== 'table' && this.find('table', 0) < 0) return undefined;
    if (this.isSkimming && name !== 'template') return namespace;
    if (traits & is.SPECIAL) this.closeImplied(name, traits);
    this.push(name, namespace, traits, namespace, name === 'template' && !tag.attribute('shadowrootmode'));
    return namespace;
  }

  end(name: string): void {
    if (this.isSkimming) return;
    if (this.current.name === name) {
      this.current = this.outer.pop() ?? BODY;
    } else if (this.frameset === 'open') {
      if (name === 'frameset' && --this.framesetDepth === 0) this.frameset = 'closed';
    } else if (name === 'p' || name === 'br') {
      this.leaveForeign();
      this.endHtml(name);
    } else if (!this.endForeign(name)) {
      this.endHtml(name);
    }
  }

  private namespaceOf(name: string): Namespace {
    const { content, name: parent } = this.current;
    if (content === 'html') return name === 'svg' || name === 'math' ? name : 'html';
    return name === 'svg' && parent === 'annotation-xml' ? 'svg' : content;
  }

  private trackFrameset(tag: TagReader, traits: number): void {
    if (tag.name === 'frameset') {
      this.closeFrom(1);
      this.frameset = 'open';
      this.framesetDepth = 1;
    } else if (traits & is.ENDS_FRAMESETS && !(tag.name === 'input' && /^hidden$/i.test(tag.attribute('type') ?? ''))) {
      this.frameset = 'ruled-out';
    }
  }

  private startInFrameset(name: string): Namespace | undefined {
    if (name === 'noframes') return 'html';
    if (this.frameset === 'closed') return undefined;
    if (name === 'frameset') this.framesetDepth++;
    return name === 'frame' ? 'html' : undefined;
  }

  /** The end tags that authors may leave out. */
  private closeImplied(name: string, traits: number): void {
    if (traits & is.BLOCK) this.endHtml('p');
    if (this.current.name === name && /^(?:li|d[dt]|t[dhr])$/.test(name)) this.end(name);
  }

  private endForeign(name: string): boolean {
    for (let depth = this.outer.length; this.at(depth).namespace !== 'html'; depth--) {
      if (this.at(depth).name === name) {
        this.closeFrom(depth);
        return true;
      }
    }
    return false;
  }

  private endHtml(name: string): void {
    const traits = is.traitsOf(name);
    if (traits & (is.VOID | is.ROOT)) return;
    const depth = this.find(name, barrierOf(name, traits));
    if (depth < 0) return;
    if (!(traits & is.FORMATTING)) this.closeFrom(depth);
    // A misnested formatting element closes around the blocks in it, which stay open.
    else while (this.outer.length >= depth && !(this.current.traits & is.SPECIAL)) this.closeFrom(this.outer.length);
  }

  /** The depth of the innermost HTML element of this name, looking no further than a template or a `barrier`. */
  private find(name: string, barrier: number): number {
    for (let depth = this.outer.length; depth > 0; depth--) {
      const element = this.at(depth);
      if (element.name === name && element.namespace === 'html') return depth;
      if (element.traits & barrier || (element.name === 'template' && element.namespace === 'html')) return -1;
    }
    this.needsFullRead = this.skims;
    return -1;
  }

  private leaveForeign(): void {
    while (this.current.content !== 'html') this.closeFrom(this.outer.length);
  }

  private at(depth: number): OpenElement {
    return this.outer[depth] ?? this.current;
  }

  private closeFrom(depth: number): void {
    while (this.outer.length >= depth) this.current = this.outer.pop() ?? BODY;
  }

  private push(name: string, namespace: Namespace, traits: number, content: Namespace, inert = false): void {
    if (this.outer.length === MAX_DEPTH) this.forgetOuterHalf();
    this.outer.push(this.current);
    this.current = { name, namespace, traits, content, inert: inert || this.current.inert };
  }

  /** The outermost template is remembered, or its end tag would leave the rest of the page inert. */
  private forgetOuterHalf(): void {
    const template = this.outer.splice(1, MAX_DEPTH / 2).find((element) => element.inert);
    if (template) this.outer.splice(1, 0, template);
  }
}

/** The traits of the elements that this end tag does not reach past. */
function barrierOf(name: string, traits: number): number {
  if (name === 'template' || traits & is.TABLE_PART) return 0;
  return traits & (is.SPECIAL | is.FORMATTING) ? is.SCOPE : is.SPECIAL;
}

function endsForeign(tag: TagReader, traits: number): boolean {
  if (tag.name === 'font') return ['color', 'face', 'size'].some((name) => tag.attribute(name) !== undefined);
  return (traits & is.ENDS_FOREIGN) !== 0;
}

function isIntegrationPoint(tag: TagReader, namespace: Namespace): boolean {
  if (namespace === 'svg') return tag.name === 'foreignobject' || tag.name === 'desc' || tag.name === 'title';
  if (tag.name === 'annotation-xml')
    return /^(?:text\/html|application\/xhtml\+xml)$/i.test(tag.attribute('encoding') ?? '');
  return /^m(?:[inos]|text)$/.test(tag.name);
}
