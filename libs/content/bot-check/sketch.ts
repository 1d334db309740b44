import { decodeHTML } from 'entities/decode';
import { RAW_TEXT, traitsOf } from '../parse/elements.ts';
import { TagReader } from '../parse/tag-reader.ts';

/** A page with more than this has content of its own. */
const MAX_TEXT = 2500;
const MAX_LINKS = 15;

const CODE_ATTRIBUTES = ['id', 'class', 'src', 'action', 'type'];

/** What a page with little content says to a reader, apart from what it says to a browser. */
export interface Sketch {
  readonly title: string;
  readonly text: string;
  /** Its inline scripts, and a line such as `id=main` for each attribute that names or loads something. */
  readonly code: string;
  readonly hasScript: boolean;
}

const plain = (text: string): string => decodeHTML(text).replace(/\s+/g, ' ').trim();

function wordsBefore(tags: TagReader): string {
  const piece = tags.textBefore().trim();
  return piece && ` ${piece.replace(/\s{2,}/g, ' ')}`;
}

function codeOfTag(tags: TagReader): string {
  const names = tags.attribute('http-equiv')?.toLowerCase() === 'refresh' ? ['content'] : CODE_ATTRIBUTES;
  let code = '';
  for (const name of names) {
    const value = tags.attribute(name);
    if (value) code += `${name}=${value}\n`;
  }
  return code;
}

/** It stops at the first sign, so that an ordinary page costs little. */
function hasOwnContent(html: string): boolean {
  const tags = new TagReader(html);
  let characters = 0;
  let links = 0;
  for (;;) {
    const token = tags.next();
    characters += wordsBefore(tags).length;
    if (characters > MAX_TEXT || links > MAX_LINKS) return true;
    if (token === 'done') return false;
    if (token !== 'start') continue;
    if (tags.name === 'a') links++;
    if (traitsOf(tags.name) & RAW_TEXT) tags.readRawText();
  }
}

/** Undefined if the page has content of its own. */
export function sketchOf(html: string): Sketch | undefined {
  if (hasOwnContent(html)) return undefined;
  const tags = new TagReader(html);
  let title: string | undefined;
  let text = '';
  let code = '';
  let hasScript = false;
  for (;;) {
    const token = tags.next();
    text += wordsBefore(tags);
    if (token === 'done') return { title: plain(title ?? ''), text: plain(text), code, hasScript };
    if (token !== 'start') continue;
    code += codeOfTag(tags);
    if (!(traitsOf(tags.name) & RAW_TEXT)) continue;
    // JSON in a script element may be an article's text.
    const isProgram = tags.name === 'script' && !tags.attribute('type')?.includes('json');
    const content = tags.readRawText();
    if (tags.name === 'title') title ??= content;
    if (isProgram) code += `${content}\n`;
    hasScript ||= isProgram;
  }
}
