// Where a password may go: to the site of the page that it was typed into, and never from HTTPS to HTTP.
import querystring from 'node:querystring';
import { UserError } from '../../base/index.ts';
import { hostOf, originOf, siteOf } from '../../model/index.ts';
import type { BrowserRequest } from '../render/browser/contract.ts';
import type { Typing } from '../render/browser/login-contract.ts';
import { withoutQuery } from './places.ts';

/** What a page needs from other sites in order to go on. */
const LOADED_TYPES = new Set(['Document', 'Script', 'Stylesheet']);

/** Why the password of `page` may not go to `target`. Undefined if it may. */
function objectionTo(target: string, page: string): string | undefined {
  if (siteOf(hostOf(target)) !== siteOf(hostOf(page))) {
    const fix = "If you trust it, make login.url that site's own form, or log in with a browser and give --cookies";
    return `${withoutQuery(page)} would send the password to another site, ${originOf(target)}. ${fix}`;
  }
  if (page.startsWith('https:') && !target.startsWith('https:')) {
    return `${withoutQuery(page)} would send the password unencrypted. Log in with a browser, and give --cookies`;
  }
  return undefined;
}

export function checkDestination(target: string, page: string): void {
  const objection = objectionTo(target, page);
  if (objection) throw new UserError(objection);
}

function holds(text: string, password: string): boolean {
  const readings = [text, querystring.unescape(text), querystring.unescape(text.replaceAll('+', ' '))];
  const spellings = [password, JSON.stringify(password).slice(1, -1)];
  return readings.some((reading) => spellings.some((spelling) => reading.includes(spelling)));
}

/** A form is sent in its page's encoding, where the box's name is easier to know than its text. */
const hasBoxInQuery = (url: string, { boxName }: Typing): boolean =>
  Boolean(boxName && URL.parse(url)?.searchParams.get(boxName));

export interface Objection {
  readonly message: string;
  /** The request was seen to hold a password. Others only could. */
  readonly isCertain: boolean;
}

/** Keeps what was typed in a browser to the site that it was typed on. */
export class TypedText {
  /** The page that was first typed into. */
  firstPage: string | undefined;
  private readonly passwords: Typing[] = [];
  /** The page in the tab, if its scripts can read something that was typed. */
  private filledPage: string | undefined;

  note(typing: Typing): void {
    this.firstPage ??= typing.page;
    this.filledPage = typing.page;
    if (typing.isPassword && typing.text) this.passwords.push(typing);
  }

  noteNewPage(): void {
    this.filledPage = undefined;
  }

  hasPasswordIn(text: string): boolean {
    return this.passwords.some((password) => holds(text, password.text) || hasBoxInQuery(text, password));
  }

  /** A script may encode what it sends, so a page that was typed into can only load from other sites. */
  objectionTo({ url, method, type, headers, body }: BrowserRequest): Objection | undefined {
    const sent = [url.slice(originOf(url).length), headers.referer?.split('?')[1], body].join('\n');
    for (const password of this.passwords) {
      const message = objectionTo(url, password.page);
      const isSent = holds(sent, password.text) || (type === 'Document' && hasBoxInQuery(url, password));
      if (message && isSent) return { message, isCertain: true };
    }
    const isLoad = method === 'GET' && LOADED_TYPES.has(type);
    const message = this.filledPage && !isLoad ? objectionTo(url, this.filledPage) : undefined;
    return message ? { message, isCertain: false } : undefined;
  }
}
