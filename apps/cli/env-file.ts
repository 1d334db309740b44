// dotenv reads `.env`. What is around it keeps URLs and Windows paths whole, and says when a value cannot be trusted.
import { parse } from 'dotenv';
import { UsageError } from '../../libs/base/index.ts';
import { decodeTextFile, isUndecodable, NOT_UTF8 } from '../../libs/base/text-file/index.ts';

export interface EnvFile {
  readonly variables: Readonly<Record<string, string>>;
  /** One for each variable that was left out. None shows a value, which may be a secret. */
  readonly warnings: readonly string[];
}

const SETTING = /^(\s*(?:export\s+)?([\w.-]+)(?:\s*=|:(?=\s)))(.*)$/;
const WINDOWS_PREFIX = /^\s*(?:set\s+|\$env:)/i;
const STARTS_WITH_OWN_NAME = /^[^\w#]*(?:export\s+)?WEFT_/;
const BARE_EXPORT = /^\s*export\s+\w+\s*$/;
const QUOTED_WINDOWS_PATH = /^\s*"(?:[a-z]:|\.\.?|\\)\\/i;
const CURLY_QUOTED = /^(?:[“”„«](.*)[“”»"]|[‘’‚](.*)[‘’'])$/;

/** These stand in for characters that dotenv would act on. They are noncharacters, which no text holds. */
const HIDDEN_HASH = '\ufdd0';
const HIDDEN_BACKSLASH = '\ufdd1';

/** dotenv would cut an unquoted URL or password at its `#`, and read the `\n` of "C:\new" as a line break. */
function protect(line: string): string {
  const [, start, , value = ''] = SETTING.exec(line) ?? [];
  if (start === undefined) return line;
  if (QUOTED_WINDOWS_PATH.test(value)) return start + value.replaceAll('\\', HIDDEN_BACKSLASH);
  if (/^\s*["'`]/.test(value)) return line;
  return start + value.replace(/(?<!\s)#/g, HIDDEN_HASH);
}

function restore(parsed: string, written: string): string {
  const value = parsed.replaceAll(HIDDEN_HASH, '#').replaceAll(HIDDEN_BACKSLASH, '\\');
  const curly = CURLY_QUOTED.exec(value);
  return curly && value[0] === written[0] ? (curly[1] ?? curly[2] ?? '') : value;
}

function problemWith(name: string, value: string, written: string): string | undefined {
  if (isUndecodable(value)) return NOT_UTF8;
  // dotenv keeps an opening quote that it finds no end for.
  const isUnclosed = /^["'`“”„«‘’‚]/.test(written) && value[0] === written[0];
  return isUnclosed ? `the quote that opens ${name} does not close it. Put the whole value in quotes` : undefined;
}

/** Where each name is last set. Other lines belong to other programs, unless they start like a setting of Weft's. */
function locateSettings(lines: readonly string[], file: string): Map<string, { line: number; written: string }> {
  const settings = new Map<string, { line: number; written: string }>();
  for (const [index, text] of lines.entries()) {
    const [, , name, written = ''] = SETTING.exec(text) ?? [];
    if (name) {
      settings.set(name, { line: index + 1, written: written.trim() });
    } else if (STARTS_WITH_OWN_NAME.test(text) && !BARE_EXPORT.test(text)) {
      const problem = isUndecodable(text) ? NOT_UTF8 : 'this is not a setting. Write NAME=value';
      throw new UsageError(`${file}, line ${index + 1}: ${problem}.`);
    }
  }
  return settings;
}

/** A WEFT_* value that cannot be read is an error. Any other may be another program's, and is only left out. */
export function parseEnvFile(bytes: Buffer, file: string): EnvFile {
  const lines = decodeTextFile(bytes, file)
    .split('\n')
    .map((line) => line.replace(WINDOWS_PREFIX, (prefix) => (SETTING.test(line.slice(prefix.length)) ? '' : prefix)));
  const settings = locateSettings(lines, file);
  const variables: Record<string, string> = {};
  const warnings: string[] = [];
  for (const [name, parsed] of Object.entries(parse(lines.map(protect).join('\n')))) {
    const setting = settings.get(name);
    if (!setting) continue;
    const value = restore(parsed, setting.written);
    const problem = problemWith(name, value, setting.written);
    const message = `${file}, line ${setting.line}: ${problem}.`;
    if (!problem) variables[name] = value;
    else if (name.startsWith('WEFT_')) throw new UsageError(message);
    else warnings.push(`${message} Until then, ${name} is not set.`);
  }
  return { variables, warnings };
}
