// Where an element names what the page needs in order to display.
import { cssReferences, type PlacedHref } from './css.ts';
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

export type UrlSyntax = 'url' | 'srcset' | 'css';

interface AssetAttribute {
  readonly name: string;
  readonly value: string;
  readonly syntax: UrlSyntax;
}

export function* assetHrefs(element: string, namespace: Namespace, attribute: Attributes): Generator<string> {
  for (const { value, syntax } of assetAttributes(element, namespace, attribute)) {
    for (const { href } of urlsIn(value, syntax)) yield href;
  }
}

export function urlsIn(value: string, syntax: UrlSyntax): Iterable<PlacedHref> {
  if (syntax === 'css') return cssReferences(value);
  return syntax === 'srcset' ? srcsetReferences(value) : [{ href: value, start: 0, end: value.length }];
}

const syntaxOf = (name: string): UrlSyntax => (name.endsWith('set') ? 'srcset' : 'url');

export function* assetAttributes(
  element: string,
  namespace: Namespace,
  attribute: Attributes,
): Generator<AssetAttribute> {
  const names =
    namespace === 'html' ? htmlAttributes(element, attribute) : svgAttributes(element, namespace, attribute);
  for (const name of names) {
    const value = attribute(name);
    if (value) yield { name, value, syntax: syntaxOf(name) };
  }
  if (namespace === 'html') yield* lazyAttributes(element, attribute);
  const style = attribute('style');
  if (style) yield { name: 'style', value: style, syntax: 'css' };
}

function* lazyAttributes(element: string, attribute: Attributes): Generator<AssetAttribute> {
  for (const name of LAZY_ELEMENTS.has(element) ? LAZY_SOURCES : LAZY_BACKGROUNDS) {
    const value = attribute(name);
    if (!value || !LOOKS_LIKE_ADDRESS.test(value)) continue;
    yield { name, value, syntax: /^\s*url\(/i.test(value) ? 'css' : syntaxOf(name) };
  }
}

function svgAttributes(name: string, namespace: Namespace, attribute: Attributes): readonly string[] {
  if (namespace !== 'svg' || !SVG_ELEMENTS.has(name)) return [];
  return [attribute('href') === undefined ? 'xlink:href' : 'href'];
}

function htmlAttributes(name: string, attribute: Attributes): readonly string[] {
  if (name === 'link') return isAssetRel(attribute('rel') ?? '') ? ['href', 'imagesrcset'] : [];
  if (name === 'input') return attribute('type')?.toLowerCase() === 'image' ? ['src'] : [];
  return HTML_ATTRIBUTES.get(name) ?? [];
}

/** A URL runs to the next white space, commas included; its descriptors run to the next comma outside parentheses. */
function* srcsetReferences(srcset: string): Generator<PlacedHref> {
  const urls = /[^\t\n\f\r ,][^\t\n\f\r ]*/g;
  for (let found = urls.exec(srcset); found; found = urls.exec(srcset)) {
    let at = urls.lastIndex;
    while (srcset[at - 1] === ',') at--;
    yield { href: srcset.slice(found.index, at), start: found.index, end: at };
    for (let inParentheses = false; at < srcset.length && (inParentheses || srcset[at] !== ','); at++) {
      inParentheses = inParentheses ? srcset[at] !== ')' : srcset[at] === '(';
    }
    urls.lastIndex = at;
  }
}
