// What a page holds according to parse5's tree, worked out apart from libs/content/parse.
import { parse } from 'parse5';

const HTML = 'http://www.w3.org/1999/xhtml';
const SVG = 'http://www.w3.org/2000/svg';

function* elements(node) {
  for (const child of node.childNodes ?? []) {
    if (child.tagName) yield child;
    yield* elements(child);
  }
}

const attribute = (element, name) => element.attrs.find((each) => each.name === name)?.value;

function hrefOf(element) {
  const { tagName, namespaceURI } = element;
  if (namespaceURI === SVG && tagName === 'a') return attribute(element, 'href');
  if (namespaceURI !== HTML) return undefined;
  if (tagName === 'a' || tagName === 'area') return attribute(element, 'href');
  if (tagName === 'frame' || tagName === 'iframe') return attribute(element, 'src') || undefined;
  if (tagName === 'meta' && attribute(element, 'http-equiv')?.toLowerCase() === 'refresh') {
    return /^\d+; *url=(.+)/i.exec(attribute(element, 'content'))?.[1];
  }
  const rels = tagName === 'link' ? (attribute(element, 'rel') ?? '').toLowerCase().split(/\s+/) : [];
  const isFollowed = rels.some((rel) => ['next', 'prev', 'previous', 'alternate', 'canonical'].includes(rel));
  return (
    (isFollowed && !rels.includes('stylesheet') && !rels.includes('icon') && attribute(element, 'href')) || undefined
  );
}

/** The title and the distinct URLs in tree order. Queries are written in UTF-8. */
export function readWithParse5(html, url) {
  const all = [...elements(parse(html, { scriptingEnabled: false }))];
  const named = (name) => all.filter((element) => element.tagName === name && element.namespaceURI === HTML);
  const baseHref = named('base')
    .map((element) => attribute(element, 'href'))
    .find((href) => href !== undefined);
  const base = URL.parse(baseHref ?? '', url) ?? url;
  const urls = all
    .map(hrefOf)
    .filter((href) => href !== undefined && URL.parse(href, base))
    .map((href) => Object.assign(new URL(href, base), { username: '', password: '' }).href.split('#')[0]);
  const [title] = named('title').map((element) => element.childNodes.map((text) => text.value).join(''));
  return { title: title?.replace(/[\t\n\f\r ]+/g, ' ').replace(/^ | $/g, '') ?? null, urls: [...new Set(urls)] };
}
