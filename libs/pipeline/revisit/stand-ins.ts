// Pages that a site sends with 200 in the place of the one that was asked for.
import { isHtml } from '../../content/index.ts';
import { type PageRecord, pathOf } from '../../model/index.ts';

const LOGIN_URL = /\b(?:log|sign)[-_]?(?:in|on)\b|\b(?:sso|oauth2?|saml|authorize)\b/i;
const PASSWORD_FIELD = /<input\b[^<>]{0,500}?\btype\s*=\s*["']?password/i;
const OUTAGE_WORDS =
  /maintenance|temporarily (?:unavailable|down|offline)|service unavailable|try again (?:later|in a)|(?:be )?back (?:soon|shortly)|database (?:connection|error)|internal server error|wartungsarbeiten|mantenimiento|メンテナンス|维护中/i;
/** A notice of an outage is no longer than this. */
const MAX_NOTICE_LENGTH = 600;
/** Nor is a page that may stand in for others, with all its explanations. */
const MAX_STAND_IN_LENGTH = 2000;
const MIN_EMPTIED_LENGTH = 200;

export const isLoginUrl = (url: string): boolean => LOGIN_URL.test(pathOf(url));

export const hasPasswordField = ({ contentType }: Pick<PageRecord, 'contentType'>, body: Buffer): boolean =>
  isHtml(contentType) && PASSWORD_FIELD.test(body.toString('latin1'));

/** Whether less than half of the earlier text is still there, word by word. */
export function isReplaced(before: string, now: string): boolean {
  const words = new Set(now.split(/\s+/));
  const earlier = before.split(/\s+/).filter((word) => word !== '');
  return 2 * earlier.filter((word) => words.has(word)).length < Math.max(1, earlier.length);
}

/** What a page is, if it only stands in for the one that had the text `before`. */
export function standInFor(before: string, now: string, asksForPassword: boolean): string | undefined {
  if (asksForPassword && isReplaced(before, now)) return 'a login form';
  const isNotice = now.length <= MAX_NOTICE_LENGTH && OUTAGE_WORDS.test(now) && !OUTAGE_WORDS.test(before);
  return isNotice && isReplaced(before, now) ? 'a notice of an outage' : undefined;
}

/** Whether `now` has the shape of a notice or a wall, whatever its words. */
export const mayStandIn = (before: string, now: string): boolean =>
  now.length <= MAX_STAND_IN_LENGTH && isReplaced(before, now);

/** A page that has lost nearly all its text may be an outage in any language, or an empty answer. */
export const isEmptied = (before: string, now: string): boolean =>
  before.length >= MIN_EMPTIED_LENGTH && now.length <= Math.min(MAX_NOTICE_LENGTH, before.length / 5);
