// What a page says of itself: its language and its description.

import type { PageElement } from './tags.ts';
import { collapse } from './text.ts';

const MAX_DESCRIPTION = 1000;
const SAMPLE_LENGTH = 2000;

/** Scripts that tell the language. Latin, Cyrillic, Arabic and Devanagari each serve too many. */
const SCRIPTS = Object.entries({
  ko: 'Hangul',
  zh: 'Han',
  th: 'Thai',
  el: 'Greek',
  he: 'Hebrew',
  hy: 'Armenian',
  ka: 'Georgian',
  km: 'Khmer',
  lo: 'Lao',
  ta: 'Tamil',
}).map(([lang, script]) => ({ lang, letters: new RegExp(`\\p{Script=${script}}`, 'gu') }));

/** The content of each `<meta>`, by its name in lower case. */
export function readMeta(element: PageElement, meta = new Map<string, string>()): Map<string, string> {
  for (const child of element.children) {
    if (typeof child === 'string') continue;
    if (child.tag !== 'meta') {
      if (!child.block) readMeta(child, meta);
      continue;
    }
    const { attributes } = child;
    const name = (attributes.get('name') ?? attributes.get('property') ?? attributes.get('http-equiv'))?.toLowerCase();
    const content = collapse(attributes.get('content') ?? '');
    if (name && content && !meta.has(name)) meta.set(name, content);
  }
  return meta;
}

export function descriptionOf(meta: ReadonlyMap<string, string>): string | null {
  const description = meta.get('description') ?? meta.get('og:description') ?? meta.get('twitter:description');
  // Copied, since a string cut from a page keeps the page alive.
  return description ? Buffer.from(description.slice(0, MAX_DESCRIPTION)).toString() : null;
}

/** A BCP 47 tag in its usual case, so `zh_cn` gives `zh-CN`. */
export function languageTag(declared: string | undefined): string | undefined {
  const match = declared?.match(/^\s*([a-z]{2,3})(?:[-_]([a-z])([a-z]{3}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z\d])/i);
  if (!match) return undefined;
  const [, language = '', initial, script = '', region] = match;
  const parts = [
    language.toLowerCase(),
    initial && initial.toUpperCase() + script.toLowerCase(),
    region?.toUpperCase(),
  ];
  return parts[0] === 'und' ? undefined : parts.filter(Boolean).join('-');
}

export function languageOfScript(text: string): string | undefined {
  const sample = text.slice(0, SAMPLE_LENGTH);
  if (!/[\u0370-\u1fff\u3040-\ud7af]/.test(sample)) return undefined;
  const count = (letters: RegExp): number => sample.match(letters)?.length ?? 0;
  const all = count(/\p{L}/gu);
  const kana = count(/[\p{Script=Hiragana}\p{Script=Katakana}]/gu);
  if (kana > all * 0.08) return 'ja';
  return SCRIPTS.find(({ letters }) => count(letters) > all * 0.25)?.lang;
}

export function languageOf(content: PageElement, meta: ReadonlyMap<string, string>, text: string): string | null {
  const declared: (string | undefined)[] = [];
  for (let element: PageElement | undefined = content; element; element = element.parent) {
    declared.push(element.attributes.get('lang'), element.attributes.get('xml:lang'));
  }
  declared.push(meta.get('content-language'), meta.get('og:locale'), meta.get('dc.language'));
  return declared.map(languageTag).find(Boolean) ?? languageOfScript(text) ?? null;
}
