import type { Login, Settings } from '../../config/index.ts';
import { documentOf, withinTime } from '../../content/document/index.ts';
import { isHtml } from '../../content/index.ts';
import { locationOf } from '../../http/fetch/index.ts';
import type { Visit } from '../../pipeline/index.ts';
import { findForm } from './form.ts';
import { isAt, withoutQuery } from './places.ts';
import { isLoggedIn, type Session } from './sign-in.ts';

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
  const location = locationOf(response, url) ?? record.location;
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
  return withinTime(() => findForm(document, login.form, login.fields ?? {})) ? 'form' : 'turned-away';
}

/** The sign of a response as it came. Where scripts show `success`, a page says nothing by lacking it. */
export function plainSignOf(visit: Visit, login: Login, session: Session, { render }: Settings): Sign | undefined {
  const sign = signOf(visit, login, session);
  if (!session.isMarkScripted) return sign;
  const isPage = (visit.response?.status ?? 0) < 300;
  if (isPage) return sign === 'form' && render === 'off' ? sign : undefined;
  return sign === 'unmarked' ? undefined : sign;
}
