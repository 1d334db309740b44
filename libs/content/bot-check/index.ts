/** Tells a bot check from the page that it stands in for, whatever its status. */
import { latin1Of } from '../parse/latin1.ts';
import { isHtml, mediaTypeOf } from '../parse/media-type.ts';
import { type Sketch, sketchOf } from './sketch.ts';
import { VENDORS, type Vendor } from './vendors.ts';

/** A larger body is taken for a page, unless a header says otherwise. */
export const MAX_BOT_CHECK_BYTES = 256 * 1024;

const REFUSING_STATUSES = new Set([202, 401, 403, 405, 429, 503]);
/** Of a check that answers 200 and has no vendor's mark. */
const MAX_UNMARKED_TEXT = 600;

const CHECK_TITLE =
  /^(?:just a moment|one moment,? please|(?:human|bot|browser|security) (?:verification|check)|captcha|robot or human|are you (?:a )?(?:human|robot)|(?:checking|verifying) your browser|(?:please )?verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?human|making sure you're not a bot)\W*$/i;
const DEMAND =
  /\b(?:verify|verifying|confirm|prove|making sure) (?:that )?you(?: are|'re) (?:(?:a )?human|not a (?:ro)?bot)|\b(?:checking|verifying) your browser|\benable javascript and cookies to continue|\bunusual traffic from your|\bcomplete the (?:security check|captcha) to (?:access|continue)/i;
const CAPTCHA_WIDGET = /^class=.*\b(?:g-recaptcha|h-captcha|cf-turnstile)\b/m;

interface Answer {
  readonly status: number;
  readonly headers: ReadonlyMap<string, readonly string[]>;
}

function isMarkedBy({ title, code, sensor }: Vendor, page: Sketch): boolean {
  if (title?.test(page.title) || code?.test(page.code)) return true;
  const isBlank = !page.title && !page.text && !/^id=/m.test(page.code);
  return isBlank && Boolean(sensor?.test(page.code));
}

/** A form with a captcha is no bot check, and nor is a page that only has such a title. */
function asksForProof({ title, text, code, hasScript }: Sketch, status: number): boolean {
  if (/^type=password$/im.test(code)) return false;
  const hasTitle = CHECK_TITLE.test(title);
  const hasDemand = DEMAND.test(text);
  if (REFUSING_STATUSES.has(status)) return hasDemand || (hasTitle && (hasScript || status === 403));
  return hasTitle && text.length <= MAX_UNMARKED_TEXT && (CAPTCHA_WIDGET.test(code) || (hasDemand && hasScript));
}

/** Whose bot check this answer is, if it is one. `content` is its body, decompressed. */
export function botCheckVendor({ status, headers }: Answer, content: Buffer | undefined): string | undefined {
  const named = VENDORS.find(({ header }) => header && headers.get(header[0])?.some((value) => header[1].test(value)));
  if (named) return named.name;
  if (!content || content.length > MAX_BOT_CHECK_BYTES) return undefined;
  if (!isHtml(mediaTypeOf(headers.get('content-type')?.join(', '), content))) return undefined;
  const page = sketchOf(latin1Of(content));
  if (!page) return undefined;
  const marked = VENDORS.find((vendor) => isMarkedBy(vendor, page));
  return marked?.name ?? (asksForProof(page, status) ? 'an unknown vendor' : undefined);
}
