import { parse } from 'dotenv';
import { UsageError } from '../errors.ts';
import { decodeSaved } from './decode.ts';

const ASSIGNMENT = /^\s*(?:(?:export|set)\s+|\$env:)?([\w.-]+)(?:\s*=|:(?=\s))([^\0]*)$/i;
const QUOTED = /^(["'`])(.*?)\1(?:\s*#[^\n]*)?\s*$/s;
const CURLY_QUOTED = /^(?:[“”„«](.*?)[“”»"]|[‘’‚](.*?)[‘’'])(?:\s+#.*)?\s*$/;
const WINDOWS_PATH = /^(?:[a-z]:|\.\.?|\\)\\/i;

/**
 * The variables of a `.env` file. dotenv reads each value; what it would drop or cut without a word is either read as
 * it was meant or refused by its line number. An error never shows a value, which may be a secret.
 */
export function parseEnvFile(bytes: Buffer, name: string): Record<string, string> {
  const lines = decodeSaved(bytes).split('\n');
  const variables = new Map<string, string>();
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (/^\s*(#|$)/.test(line)) continue;
    const where = `${name}, line ${at + 1}`;
    const [, key, rest = ''] = ASSIGNMENT.exec(line) ?? [];
    if (!key) throw new UsageError(`${where} is not a setting: write NAME=value, or start it with # for a comment.`);
    const spanned = linesSpanned(rest.trimStart(), lines, at);
    const value = readValue([rest, ...lines.slice(at + 1, at + spanned)].join('\n'));
    if (value === undefined) {
      throw new UsageError(`${where}: the quote that opens ${key} does not close it. Put the whole value in quotes.`);
    }
    variables.set(key, value);
    at += spanned - 1;
  }
  return Object.fromEntries(variables);
}

/** A quoted value runs on to the line that has its closing quote. */
function linesSpanned(start: string, lines: readonly string[], at: number): number {
  if (!/^["'`]/.test(start) || QUOTED.test(start)) return 1;
  const closing = new RegExp(`(?<!\\\\)${start[0]}`);
  if (closing.test(start.slice(1))) return 1;
  const last = lines.findIndex((line, index) => index > at && closing.test(line));
  // A quote right after `NAME=` opens the next value, and does not close this one.
  return last < 0 || /^\s*(?:export\s+)?[A-Z_]+\s*=\s*(["'`]).*\1/.test(lines[last] ?? '') ? 1 : last - at + 1;
}

function readValue(written: string): string | undefined {
  const value = written.trim();
  const curly = CURLY_QUOTED.exec(value);
  if (curly) return curly[1] ?? curly[2];
  if (/^["'`“”„«‘’‚]/.test(value)) {
    const inner = QUOTED.exec(value)?.[2];
    // dotenv would read the `\n` of "C:\new" as a line break.
    if (inner === undefined || WINDOWS_PATH.test(inner)) return inner;
    return dotenvValue(`${value[0]}${inner}${value[0]}`);
  }
  // As in a shell, only a `#` after a space starts a comment.
  return dotenvValue(written.replace(/\s#.*/s, ''));
}

/** Comments are gone by now, so every `#` is hidden from dotenv, which would cut a URL or a password there. */
const dotenvValue = (value: string): string =>
  (parse(`VALUE=${value.replaceAll('#', '\0')}`).VALUE ?? '').replaceAll('\0', '#');
