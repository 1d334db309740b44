import { cssEncodingOf, cssReferences } from '../parse/css.ts';
import { decodeText } from '../parse/encoding.ts';
import { type Edit, type Retarget, type Rewriting, retargeter, withEdits } from './edits.ts';

const cssEscape = (character: string): string => `\\${character.codePointAt(0)?.toString(16).padStart(6, '0')} `;

/** The same CSS in ASCII, which means the same in every encoding. */
export const asciiCss = (css: string): string =>
  css.replace(/\\[\0-\x7f]|\\?([^\0-\x7f])/gu, (all, wide?: string) => (wide ? cssEscape(wide) : all));

export function retargetCss(css: string, retarget: Retarget): string {
  const edits: Edit[] = [];
  for (const { href, start, end } of cssReferences(css)) {
    const target = retarget(href, 'asset');
    if (target !== undefined) edits.push({ start, end, text: target.replace(/[\s"'()<\\]/g, cssEscape) });
  }
  return withEdits(css, edits);
}

/** The result is ASCII. */
export function rewriteCss(body: Buffer, rewriting: Rewriting): Buffer {
  const css = decodeText(body, cssEncodingOf(body, rewriting.contentType));
  return Buffer.from(asciiCss(retargetCss(css, retargeter(rewriting, rewriting.url, 'utf-8'))));
}
