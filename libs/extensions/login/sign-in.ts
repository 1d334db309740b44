// One login, from the form to the page that shows it worked. Nothing here is archived, and no message holds a query.

import { UserError } from '../../base/index.ts';
import type { Login } from '../../config/index.ts';
import { Document, withinTime } from '../../content/document/index.ts';
import { refreshTarget } from '../../content/index.ts';
import { Jar, type StoredCookies, type WebStorage } from '../../http/cookies/index.ts';
import { locationOf } from '../../http/fetch/index.ts';
import { readDecoded } from '../../http/index.ts';
import { hostOf, isHttp, originOf } from '../../model/index.ts';
import { diagnoseWithBody, type RequestOptions, type Turn, TurnOver } from '../../pipeline/index.ts';
import { checkDestination } from './destination.ts';
import { findForm, type Submission, submissionOf } from './form.ts';
import { withoutQuery } from './places.ts';

const MAX_HOPS = 20;

/** What the cluster shares of a login. A stored format. */
export interface Session {
  /** Of the options that it was made under. */
  readonly stamp: string;
  readonly cookies: StoredCookies;
  readonly storage?: WebStorage | undefined;
  /** Only a browser can tell whether a page matches `success`. */
  readonly isMarkScripted?: boolean;
  /** Where the form was found, after redirects. */
  readonly formUrl: string;
  /** A page that matched `success`, and so can show whether the session still holds. */
  readonly probe: string | undefined;
  /** The links that `success` matches, where it names a logout link. */
  readonly logouts: readonly string[];
}

/** The site could not answer. Unlike a UserError, it is worth another try. */
export class SiteTrouble extends Error {}

interface Landing {
  readonly document: Document;
  readonly status: number;
  /** It came by a GET that held nothing of the form, and so may be asked for again. */
  readonly isRepeatable: boolean;
}

export const isLoggedIn = (document: Document, { success }: Login): boolean =>
  withinTime(() => document.find(success).length > 0);

function refreshOf(document: Document, header: string | undefined): string | undefined {
  const inPage =
    /http-equiv/i.test(document.text) && withinTime(() => document.find('meta[http-equiv=refresh i]').attr('content'));
  const target = refreshTarget(header ?? (inPage || ''), document.url);
  return target === document.url ? undefined : target;
}

/** Requests a page and follows where it leads, each hop on the host's clock and through the guard. */
export async function browse(
  turn: Turn,
  first: Submission,
  options: RequestOptions,
  isEnd: (document: Document) => boolean,
  avoids?: (url: string) => boolean,
): Promise<Landing> {
  let { url, post } = first;
  for (let hop = 0; hop < MAX_HOPS; hop++) {
    const { origin, ...rest } = options.headers ?? {};
    const headers = post ? { ...options.headers, 'content-type': post.contentType } : rest;
    const answer = await turn.request(url, {
      ...options,
      waitsOutGap: true,
      headers,
      ...(post && { body: post.body }),
    });
    const diagnosis = await diagnoseWithBody(answer, turn.pacer.hasAnswered);
    if (diagnosis?.kind === 'busy') await turn.reportIncident(diagnosis, answer);
    if (diagnosis) throw new SiteTrouble(`${withoutQuery(url)}: ${diagnosis.reason} (${diagnosis.detail})`);
    if (answer.kind === 'failure') throw new UserError(`${hostOf(url)} has a private address. Give --allow-private`);
    const { bytes, fault } = await readDecoded(answer.body, answer.headers, turn.settings.maxBodySize);
    if (fault) throw new SiteTrouble(`${withoutQuery(url)}: ${fault}`);
    const document = new Document(url, bytes, answer.headers);
    const next =
      locationOf(answer, url) ??
      (isEnd(document) ? undefined : refreshOf(document, answer.headers.get('refresh')?.[0]));
    if (!next || !isHttp(next) || avoids?.(next))
      return { document, status: answer.status, isRepeatable: !post && hop > 0 };
    if (answer.status !== 307 && answer.status !== 308) post = undefined;
    if (post) checkDestination(next, url);
    url = next;
  }
  throw new UserError(`${withoutQuery(first.url)} redirects without end. Check login.url`);
}

/** The links that `success` matches, where it names a logout link. */
export function logoutsIn(document: Document, { success }: Login): string[] {
  const links = /(log|sign)[-_]?(out|off)/i.test(success) ? document.find(success).toArray() : [];
  return links.flatMap(({ attribs: { href } }) => (href && !href.startsWith('#') && document.resolve(href)) || []);
}

/** `wanted` is the page that waits. It decides where the site's answer to the form shows neither success nor the form. */
export async function signIn(turn: Turn, login: Login, wanted: string): Promise<Omit<Session, 'stamp'>> {
  const { fields = {} } = login;
  const jar = new Jar({}, turn.credentials?.cookiesOf(login.url));
  const formIn = (document: Document) => withinTime(() => findForm(document, login.form, fields));
  const succeeds = (document: Document): boolean => isLoggedIn(document, login);
  const start = await browse(turn, { url: login.url }, { jar }, (document) => formIn(document) !== undefined);
  const form = formIn(start.document);
  const formUrl = start.document.url;
  let landing = start;
  if (form) {
    const submission = withinTime(() => submissionOf(form, start.document, fields));
    checkDestination(submission.url, formUrl);
    const headers = { origin: originOf(formUrl), referer: formUrl };
    if (turn.isOver) throw new TurnOver();
    // Once the password is on its way, a stop waits for the session, which would otherwise be lost.
    landing = await browse(turn, submission, { jar, headers, outlastsTurn: true }, succeeds);
    if (!succeeds(landing.document) && landing.status < 400 && !formIn(landing.document)) {
      const second = await browse(turn, { url: wanted }, { jar, outlastsTurn: true }, succeeds);
      if (succeeds(second.document)) landing = { ...second, isRepeatable: true };
    }
  }
  const { document, status, isRepeatable } = landing;
  if (!succeeds(document)) {
    const where = `${withoutQuery(document.url)} (HTTP ${status})`;
    if (!form) {
      const what = login.form ? `that matches ${JSON.stringify(login.form)}` : 'with a password box';
      throw new UserError(
        `${where} has no form ${what}. Check login.url and login.form; if a script makes it, use login.steps`,
      );
    }
    throw new UserError(
      `the form led to ${where}, where nothing matches ${JSON.stringify(login.success)}. Check the user name and password, and login.success`,
    );
  }
  const logouts = logoutsIn(document, login);
  return { cookies: jar.contents(), formUrl, probe: isRepeatable || !form ? document.url : undefined, logouts };
}
