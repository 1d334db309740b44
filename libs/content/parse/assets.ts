// Where an element names what the page needs in order to display.
import { cssHrefs } from './css.ts';
import type { Namespace } from './open-elements.ts';

const HTML_ATTRIBUTES = new Map<string, readonly string[]>([
  ...['img', 'image', 'source'].map((name) => [name, ['src', 'srcset']] as const),
  ...['script', 'audio', 'track', 'embed'].map((name) => [name, ['src']] as const),
  ...['body', 'table', 'tr', 'td', 'th'].map((name) => [name, ['background']] as const),
  ['video', ['src', 'poster']],
  ['object', ['data']],
]);
const SVG_ELEMENTS = new Set(['image', 'use', 'script', 'feimage']);

/** Where scripts that load lazily keep an address until its element is in view. */
const LAZY_ELEMENTS = new Set(['img', 'source', 'video', 'audio']);
const LAZY_SOURCES = [
  'data-src',
  'data-srcset',
  'data-lazy',
  'data-lazy-src',
  'data-lazy-srcset',
  'data-original',
  'data-original-set',
  'data-poster',
];
const LAZY_BACKGROUNDS = ['data-bg', 'data-bgset', 'data-background', 'data-background-image'];
/** Those attributes are free for any use, such as a colour's name or a template. */
const LOOKS_LIKE_ADDRESS = /^(?=.*(?:\/|\.[a-z]))[^{}<>]+$/is;

const ASSET_REL =
  /(?:^|\s)(?:stylesheet|icon|apple-touch-icon(?:-precomposed)?|mask-icon|preload|modulepreload|manifest)(?:\s|$)/i;

export function isAssetRel(rel: string): boolean {
  return ASSET_REL.test(rel);
}

type Attributes = (name: string) => string | undefined;

export function* assetHrefs(name: string, namespace: Namespace, attribute: Attributes): Generator<string> {
  if (namespace === 'svg' && SVG_ELEMENTS.has(name)) yield attribute('href') ?? attribute('xlink:href') ?? '';
  for (const source of namespace === 'html' ? assetAttributes(name, attribute) : []) {
    const value = attribute(source) ?? '';
    yield* source.endsWith('srcset') ? srcsetHrefs(value) : [value];
  }
  if (namespace === 'html') yield* lazyHrefs(name, attribute);
  const style = attribute('style');
  if (style) yield* cssHrefs(style);
}

function* lazyHrefs(name: string, attribute: Attributes): Generator<string> {
  for (const source of LAZY_ELEMENTS.has(name) ? LAZY_SOURCES : LAZY_BACKGROUNDS) {
    const value = attribute(source);
    if (!value || !LOOKS_LIKE_ADDRESS.test(value)) continue;
    if (/^\s*url\(/i.test(value)) yield* cssHrefs(value);
    else yield* source.endsWith('set') ? srcsetHrefs(value) : [value];
  }
}

function assetAttributes(name: string, attribute: Attributes): readonly string[] {
  if (name === 'link') return isAssetRel(attribute('rel') ?? '') ? ['href', 'imagesrcset'] : [];
  if (name === 'input') return attribute('type')?.toLowerCase() === 'image' ? ['src'] : [];
  return HTML_ATTRIBUTES.get(name) ?? [];
}

/** A URL runs to the next white space, commas included; its descriptors run to the next comma outside parentheses. */
function* srcsetHrefs(srcset: string): Generator<string> {
  const urls = /[^\t\n\f\r ,][^\t\n\f\r ]*/g;
  for (let found = urls.exec(srcset); found; found = urls.exec(srcset)) {
    let at = urls.lastIndex;
    while (srcset[at - 1] === ',') at--;
    yield srcset.slice(found.index, at);
    for (let inParentheses = false; at < srcset.length && (inParentheses || srcset[at] !== ','); at++) {
      inParentheses = inParentheses ? srcset[at] !== ')' : srcset[at] === '(';
    }
    urls.lastIndex = at;
  }
}
