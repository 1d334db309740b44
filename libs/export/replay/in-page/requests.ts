// Leads the URLs that scripts make into the replay. One that gets past this is blocked by the page's policy.
import { retarget } from './here.ts';
import { nthChanged, wrapCall, wrapSetter } from './wrap.ts';

const URL_ATTRIBUTES = ['src', 'href', 'xlink:href', 'poster', 'data', 'action', 'formaction'];
const LIST_ATTRIBUTES = ['srcset', 'imagesrcset'];
const ORIGIN = String.raw`(?:https?:)?\/\/[\w.:[\]-]+\/`;
const IN_LIST = new RegExp(String.raw`(^|[\s,])(${ORIGIN})`, 'gi');
const IN_CSS = new RegExp(String.raw`((?:url\(|@import)\s*["']?)(${ORIGIN})`, 'gi');
const IN_TAG = new RegExp(String.raw`(\s(?:${URL_ATTRIBUTES.join('|')})=["']?)(${ORIGIN})`, 'gi');

const ELEMENTS = [
  HTMLAnchorElement,
  HTMLAreaElement,
  HTMLEmbedElement,
  HTMLFormElement,
  HTMLIFrameElement,
  HTMLImageElement,
  HTMLInputElement,
  HTMLLinkElement,
  HTMLMediaElement,
  HTMLObjectElement,
  HTMLScriptElement,
  HTMLSourceElement,
  HTMLTrackElement,
  HTMLVideoElement,
];

const retargetAll =
  (pattern: RegExp) =>
  <Value>(text: Value): Value | string =>
    typeof text === 'string'
      ? text.replace(pattern, (_, before: string, origin: string) => before + retarget(origin))
      : text;

const inList = retargetAll(IN_LIST);
const inCss = retargetAll(IN_CSS);
const inMarkup = (markup: unknown): unknown =>
  typeof markup === 'string' ? markup.replace(/<[a-z][^<>]*/gi, (tag) => inCss(retargetAll(IN_TAG)(tag))) : markup;

function inAttribute<Value>(name: string, value: Value): Value | string {
  if (URL_ATTRIBUTES.includes(name)) return retarget(value);
  if (LIST_ATTRIBUTES.includes(name)) return inList(value);
  // A rewritten file has another hash.
  if (name === 'integrity') return '';
  return name === 'style' ? inCss(value) : value;
}

function mend(element: Element): void {
  for (const { name, value } of element.attributes) {
    if (inAttribute(name, value) !== value) element.setAttribute(name, value);
  }
  const css = element instanceof HTMLStyleElement && element.textContent;
  if (css && inCss(css) !== css) element.textContent = inCss(css);
}

/** Styles are set in too many ways to wrap. The browser tries again once one is mended. */
function mendAfterwards(changes: MutationRecord[]): void {
  for (const { target, addedNodes } of changes) {
    if (target instanceof Element) mend(target);
    for (const node of addedNodes) {
      if (node instanceof Element)
        for (const element of [node, ...node.querySelectorAll('style, [srcset]')]) mend(element);
    }
  }
}

export function retargetRequests(): void {
  const first = nthChanged(0, retarget);
  for (const name of ['fetch', 'Request', 'EventSource', 'Audio']) wrapCall(window, name, first);
  wrapCall(Navigator.prototype, 'sendBeacon', first);
  wrapCall(XMLHttpRequest.prototype, 'open', nthChanged(1, retarget));
  wrapCall(window, 'FontFace', nthChanged(1, inCss));
  for (const name of ['insertRule', 'replace', 'replaceSync'])
    wrapCall(CSSStyleSheet.prototype, name, nthChanged(0, inCss));

  for (const { prototype } of ELEMENTS) {
    for (const name of [...URL_ATTRIBUTES, 'srcset', 'integrity'])
      wrapSetter(prototype, name, (value) => inAttribute(name, value));
  }
  const attribute = (name: unknown, value: unknown): unknown[] => [
    name,
    inAttribute(String(name).toLowerCase(), value),
  ];
  wrapCall(Element.prototype, 'setAttribute', ([name, value]) => attribute(name, value));
  wrapCall(Element.prototype, 'setAttributeNS', ([space, name, value]) => [space, ...attribute(name, value)]);

  for (const name of ['innerHTML', 'outerHTML']) wrapSetter(Element.prototype, name, inMarkup);
  wrapSetter(ShadowRoot.prototype, 'innerHTML', inMarkup);
  wrapCall(Element.prototype, 'insertAdjacentHTML', nthChanged(1, inMarkup));
  for (const name of ['write', 'writeln']) wrapCall(Document.prototype, name, (parts) => parts.map(inMarkup));
  new MutationObserver(mendAfterwards).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ['style'],
  });
}
