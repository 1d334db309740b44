import { Tokenizer } from 'htmlparser2';
import { resolveLink } from '../../model/index.ts';
import { MAX_ADDRESS_LENGTH } from './entry.ts';

export interface XmlElement {
  /** In lower case, with no prefix. */
  readonly name: string;
  readonly prefix: string;
  readonly attributes: Map<string, string>;
  /** Its own text, without that of its children. It stops growing once it is too long for an address. */
  text: string;
  /** What its relative addresses are resolved against. */
  base: string;
}

const MAX_DEPTH = 32;
const ATTRIBUTES = new Set(['href', 'rel']);
const MAX_BASE_LENGTH = 2048;

/**
 * Takes sloppy XML piece by piece, and reports each element as it closes, with its parent.
 * An element that the input's end cuts off is not reported. This stands on htmlparser2's tokenizer, because its parser
 * takes time by the square of the nesting, and holds a whole comment or CDATA section.
 */
export function elementReader(
  url: string,
  onClose: (element: XmlElement, parent: XmlElement) => void,
): (text: string) => void {
  const open: XmlElement[] = [];
  let window = '';
  let offset = 0;
  let attribute = '';
  let value = '';

  // Only a window of recent text is kept. A piece that began before it is cut, and is still too long for an address.
  const slice = (start: number, end: number): string => window.slice(Math.max(0, start - offset), end - offset);
  const nameAt = (start: number, end: number): Pick<XmlElement, 'name' | 'prefix'> => {
    const full = slice(start, end).toLowerCase();
    const colon = full.indexOf(':');
    return { name: full.slice(colon + 1), prefix: colon < 0 ? '' : full.slice(0, colon) };
  };
  const addText = (text: string): void => {
    const element = open.at(-1);
    if (element && element.text.length <= MAX_ADDRESS_LENGTH) element.text += element.text ? text : text.trimStart();
  };
  const addValue = (text: string): void => {
    if (value.length <= MAX_ADDRESS_LENGTH) value += text;
  };
  const closeLast = (): void => {
    const element = open.pop();
    const parent = open.at(-1);
    if (element && parent) onClose(element, parent);
  };
  const ignore = (): void => {};

  const tokenizer = new Tokenizer(
    { xmlMode: true },
    {
      onopentagname(start, end) {
        // Depth comes from tags that were never closed. Both ends stay, since an entry may be at either.
        if (open.length === MAX_DEPTH) open.splice(MAX_DEPTH / 2, 1);
        const { name, prefix } = nameAt(start, end);
        open.push({ name, prefix, attributes: new Map(), text: '', base: open.at(-1)?.base ?? url });
      },
      onclosetag(start, end) {
        const { name, prefix } = nameAt(start, end);
        const depth = open.findLastIndex((element) => element.name === name && element.prefix === prefix);
        while (depth >= 0 && open.length > depth) closeLast();
      },
      onselfclosingtag: closeLast,
      onattribname(start, end) {
        attribute = slice(start, end).toLowerCase();
        value = '';
      },
      onattribdata: (start, end) => addValue(slice(start, end)),
      onattribentity: (code) => addValue(String.fromCodePoint(code)),
      onattribend() {
        const element = open.at(-1);
        if (!element) return;
        if (ATTRIBUTES.has(attribute)) element.attributes.set(attribute, value);
        const base = attribute === 'xml:base' && resolveLink(value, element.base);
        if (base && base.length <= MAX_BASE_LENGTH) element.base = base;
      },
      ontext: (start, end) => addText(slice(start, end)),
      ontextentity: (code) => addText(String.fromCodePoint(code)),
      oncdata: (start, end, closer) => addText(slice(start, end - closer)),
      onopentagend: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );

  return (text) => {
    const kept = window.slice(-2 * MAX_ADDRESS_LENGTH);
    offset += window.length - kept.length;
    window = kept + text;
    tokenizer.write(text);
  };
}
