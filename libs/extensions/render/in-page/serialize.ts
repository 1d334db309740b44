// Writes the page out as one HTML document that needs no script.
import { isOverlay } from './overlays.ts';
import { childrenOf, framedBy, isElement } from './tree.ts';

const VOID = new Set('area base br col embed frame hr img input link meta param source track wbr'.split(' '));
const RAW_TEXT = new Set(['script', 'style']);
const ESCAPES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const ROUTE_WITH_PARAMETER = /^([^#]*#!?\/[^?#]*)\?([\w-]+)=([^&#]+)$/;

const servedAt = location.href;

const escaped = (text: string): string => text.replace(/[&<>"]/g, (character) => ESCAPES[character] ?? '');

const withoutFragment = (url: string): string => url.replace(/#.*/, '');

/** Some routers name a heading by a parameter, as in `#/guide?id=install`. They show it by naming this page's. */
function headingParameter(): string | undefined {
  for (const link of document.querySelectorAll('a[href*="#"][href*="?"]')) {
    const [, , name, value] = ROUTE_WITH_PARAMETER.exec(link.getAttribute('href') ?? '') ?? [];
    const id = new URLSearchParams(`id=${value}`).get('id') ?? '';
    if (name && document.getElementById(id)?.matches('h1, h2, h3, h4, h5, h6')) return name;
  }
  return undefined;
}

/** Scripts have run, so what stands in for them is left out, and so is what names the encoding that it came in. */
const isLeftOut = (element: Element): boolean =>
  isOverlay(element) || element.matches('noscript, template, meta[charset], meta[http-equiv=content-type i]');

class Serializer {
  html = '<!doctype html>';
  private readonly maxLength: number;
  private readonly headingParameter = headingParameter();

  constructor(maxLength: number) {
    this.maxLength = maxLength;
  }

  write(node: Node): void {
    if (this.html.length > this.maxLength) return;
    if (isElement(node)) this.writeElement(node);
    else if (node.nodeType === Node.TEXT_NODE) this.html += escaped(node.nodeValue ?? '');
  }

  private writeElement(element: Element): void {
    if (isLeftOut(element)) return;
    const name = element.localName;
    const attributes = [...element.attributes].map((each) => ` ${each.name}="${escaped(this.valueOf(element, each))}"`);
    this.html += `<${name}${attributes.join('')}>`;
    if (name === 'head') this.startHead();
    if (RAW_TEXT.has(name)) this.html += (element.textContent ?? '').replace(/<(?=\/script|\/style|!--)/gi, '\\u003c');
    else if (name !== 'iframe') for (const child of childrenOf(element)) this.write(child);
    if (!VOID.has(name)) this.html += `</${name}>`;
    const body = framedBy(element)?.body;
    if (!body) return;
    this.html += '<div data-weft-frame>';
    for (const child of body.childNodes) this.write(child);
    this.html += '</div>';
  }

  /** A router may have changed the page's address, and with it what relative links mean. */
  private startHead(): void {
    this.html += '<meta charset="utf-8">';
    const hasMoved = withoutFragment(location.href) !== withoutFragment(servedAt);
    if (hasMoved) this.html += `<base href="${escaped(withoutFragment(document.baseURI))}">`;
  }

  private valueOf(element: Element, { name, value }: Attr): string {
    if (name !== 'href' && name !== 'src') return value;
    if (element.ownerDocument !== document) return URL.parse(value, element.baseURI)?.href ?? value;
    const [, route, parameter, heading] = ROUTE_WITH_PARAMETER.exec(value) ?? [];
    return route && parameter === this.headingParameter ? `${route}#${heading}` : value;
  }
}

export function serialize(maxLength: number): { html: string; isCut: boolean } {
  const serializer = new Serializer(maxLength);
  if (document.documentElement) serializer.write(document.documentElement);
  return { html: serializer.html.slice(0, maxLength), isCut: serializer.html.length > maxLength };
}
