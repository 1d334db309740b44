// The Netscape cookies.txt that browsers' add-ons, curl and wget write.
import { UserError } from '../../base/index.ts';
import { decodeTextFile, isUndecodable, notUtf8Error } from '../../base/text-file/index.ts';
import { type Cookie, fieldOf, fromStored, toStored } from './cookie.ts';

const FLAG = '(true|false)';
/** Tabs part the columns, but turn into spaces when the file is pasted. */
const LINE = new RegExp(
  `^(\\S+)\\s+${FLAG}\\s+(/\\S*)\\s+${FLAG}(?:\\s+(-?\\d+(?:\\.\\d+)?)|\\t)(?:\\t| +)([^\\t]*?)(?:(?:\\s*\\t| +(?!.*\\t))\\s*(.*))?$`,
  'i',
);

/** Chromium counts microseconds from 1601, and some add-ons write milliseconds. */
function expiryOf(written: number): number | undefined {
  if (!(written > 0)) return undefined;
  if (written > 1e16) return written / 1000 - 11_644_473_600_000;
  return written > 1e12 ? written : written * 1000;
}

function cookieOf(line: string, created: number): Cookie | undefined {
  const [, written, subdomains, path = '', secure, expires, name = '', value = ''] = LINE.exec(line) ?? [];
  const domain = written && URL.parse(`http://${written.replace(/^\./, '')}`)?.hostname;
  if (!domain) return undefined;
  const isTrue = (flag = ''): boolean => flag.toLowerCase() === 'true';
  const asSent = (text: string): string => Buffer.from(text).toString('latin1');
  const pair = { name: asSent(name), value: asSent(value) };
  const flags = { secure: isTrue(secure), subdomains: isTrue(subdomains) };
  return { domain, path, ...pair, created, expires: expiryOf(Number(expires)), ...flags };
}

/** The file's cookies, less those that cannot be sent. No message repeats a value. */
export function parseCookieFile(bytes: Buffer, file: string, warn?: (message: string) => void): Cookie[] {
  const fix = 'Export the cookies in the Netscape format, as cookies.txt';
  const cookies: Cookie[] = [];
  for (const [at, written] of decodeTextFile(bytes, file).split('\n').entries()) {
    const line = written.trim().replace(/^#HttpOnly_/i, '');
    if (line === '' || line.startsWith('#')) continue;
    if (isUndecodable(line)) throw notUtf8Error(file, at + 1);
    const cookie = cookieOf(line, at);
    if (!cookie) {
      const columns = 'domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value';
      const cause = /^[[{]\s*($|["{])/.test(line) ? 'this is JSON' : `expected ${columns}`;
      throw new UserError(`${file}, line ${at + 1}: ${cause}. ${fix}.`);
    }
    if (fromStored(fieldOf(cookie), toStored(cookie))) cookies.push(cookie);
    else
      warn?.(
        `${file}, line ${at + 1}: this cookie is left out, as it is too long or has characters that cannot be sent.`,
      );
  }
  if (cookies.length === 0) throw new UserError(`${file} holds no cookie. ${fix}.`);
  return cookies;
}
