import type { Document } from '../document/index.ts';

/** Deeper JSON could overflow the stack of whoever writes or reads it next. */
const MAX_DEPTH = 64;
/** Templates wrap the JSON in a comment or a CDATA section, or end it with a semicolon. */
const OUTSIDE_JSON = /<!--|(?:\/\/\s?|\/\*\s?)?(?:<!\[CDATA\[|\]\]>)(?:\s?\*\/)?|-->/;
const START = new RegExp(`^(?:${OUTSIDE_JSON.source})`);
const END = new RegExp(`(?:${OUTSIDE_JSON.source}|;)$`);

export type JsonObject = Readonly<Record<string, unknown>>;

export const isJsonObject = (value: unknown): value is JsonObject => typeof value === 'object' && value !== null;

const isWithinDepth = (value: unknown, depth: number): boolean =>
  !isJsonObject(value) || (depth > 0 && Object.values(value).every((child) => isWithinDepth(child, depth - 1)));

function parseScript(text: string): JsonObject | undefined {
  try {
    // A raw line break in a string is the commonest mistake.
    const value: unknown = JSON.parse(
      text
        .replace(START, '')
        .replace(END, '')
        .replace(/[\t\n\r]/g, ' '),
    );
    return isJsonObject(value) && isWithinDepth(value, MAX_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Each script's object. A script that holds a list gives its members. */
export function readJsonLd(document: Document): { jsonLd: unknown[]; invalidJsonLd?: number } {
  const scripts = document
    .find('script[type^="application/ld+json" i]')
    .toArray()
    .map((script) => document.$(script).text().trim())
    .filter(Boolean);
  const values = scripts.map(parseScript).filter(isJsonObject);
  const invalidJsonLd = scripts.length - values.length;
  return { jsonLd: values.flat(), ...(invalidJsonLd > 0 && { invalidJsonLd }) };
}
