// The attributes that hold URLs, and their values with other URLs.
import { assetAttributes, type UrlSyntax, urlsIn } from '../parse/assets.ts';
import { refreshHref } from '../parse/directives.ts';
import { retargetCss } from './css.ts';
import { type Edit, type Reference, type Retarget, withEdits } from './edits.ts';

type Attributes = (name: string) => string | undefined;

const OTHER_ATTRIBUTES = new Map<string, Readonly<Record<string, Reference['role']>>>([
  ['a', { href: 'link', 'xlink:href': 'link' }],
  ...['area', 'link', 'base'].map((name) => [name, { href: 'link' }] as const),
  ...['frame', 'iframe'].map((name) => [name, { src: 'link', 'data-src': 'link' }] as const),
  ['form', { action: 'form' }],
  ...['button', 'input'].map((name) => [name, { formaction: 'form' }] as const),
]);

function retargetAsset(value: string, syntax: UrlSyntax, retarget: Retarget): string {
  if (syntax === 'css') return retargetCss(value, retarget);
  const edits: Edit[] = [];
  for (const { href, start, end } of urlsIn(value, syntax)) {
    const text = retarget(href, 'asset');
    if (text !== undefined) edits.push({ start, end, text });
  }
  return withEdits(value, edits);
}

function retargetRefresh(content: string, retarget: Retarget): string {
  const href = refreshHref(content);
  const target = href && retarget(href, 'link');
  return target ? `${Number.parseInt(content, 10) || 0}; url=${target}` : content;
}

/** By attribute. A value may be the one that the element has. */
export function retargetAttributes(element: string, attribute: Attributes, retarget: Retarget): Map<string, string> {
  const values = new Map<string, string>();
  for (const [name, role] of Object.entries(OTHER_ATTRIBUTES.get(element) ?? {})) {
    const target = retarget(attribute(name) ?? '', role);
    if (target !== undefined) values.set(name, target);
  }
  for (const namespace of ['html', 'svg'] as const) {
    for (const { name, value, syntax } of assetAttributes(element, namespace, attribute)) {
      values.set(name, retargetAsset(value, syntax, retarget));
    }
  }
  if (element === 'meta' && attribute('http-equiv')?.toLowerCase() === 'refresh') {
    values.set('content', retargetRefresh(attribute('content') ?? '', retarget));
  }
  return values;
}
