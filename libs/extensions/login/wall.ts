import type { Login } from '../../config/index.ts';
import { documentOf, withinTime } from '../../content/document/index.ts';
import { isHtml } from '../../content/index.ts';
import { locationOf } from '../../http/fetch/index.ts';
import type { Visit } from '../../pipeline/index.ts';
import { findForm } from './form.ts';
import { isAt } from './places.ts';
import { isLoggedIn, type Session, withoutQuery } from './sign-in.ts';

/**
 * What an answer says of the session. `marked`: it matches `success`. `form`: it shows the login form instead.
 * `turned-away`: it refuses, or points to a login. `unmarked`: it only lacks the mark.
 */
export type Sign = 'marked' | 'form' | 'turned-away' | 'unmarked';

const LOGIN_WORD = /\b(?:log|sign)[-_ ]?(?:in|on)\b|type\s*=\s*["']?password/i;

/** The class names and ids that a page must spell out in order to match. None where the selector is not that plain. */
const wordsOf = (selector: string): string[] =>
  /[,:\\]/.test(selector) ? [] : (selector.replace(/\[.*?\]/g, ' ').match(/(?<=[.#])[\w-]+/g) ?? []);

/** Builds a tree only where the page's text leaves a doubt. */
export function signOf(
  { entry: { url }, response, content, record }: Visit,
  login: Login,
  session: Session,
): Sign | undefined {
  if (!response || !content) return undefined;
  const location = locationOf(response, url);
  if (location) {
    const isLogin =
      isAt(location, login.url) || isAt(location, withoutQuery(session.formUrl)) || LOGIN_WORD.test(location);
    return isLogin ? 'turned-away' : 'unmarked';
  }
  const refuses = response.status === 401 || response.status === 403;
  if (!isHtml(record.contentType ?? null)) return refuses ? 'turned-away' : undefined;
  const document = documentOf(url, content, response.headers);
  const { pathname } = new URL(login.url);
  const hints = refuses || LOGIN_WORD.test(document.text) || (pathname !== '/' && document.text.includes(pathname));
  const words = wordsOf(login.success);
  const mayMatch = words.every((word) => document.text.includes(word));
  // A style sheet or script spells the words too, so only their place in an attribute settles it without a tree.
  const isInAttribute = (word: string): boolean =>
    new RegExp(`(?:class|id)=["']?(?:[\\w-]+ ){0,20}${word}["' >]`).test(document.text);
  if (mayMatch && !hints && words.length > 0 && words.every(isInAttribute)) return 'marked';
  if (mayMatch && isLoggedIn(document, login)) return 'marked';
  if (!hints) return 'unmarked';
  return withinTime(() => findForm(document, login.form, login.fields)) ? 'form' : 'turned-away';
}
