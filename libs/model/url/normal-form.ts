// A stored format: seen sets hold fingerprints of this form, so any change here makes a resumed crawl fetch again.
import { hash } from 'node:crypto';
import { isHttp } from './parts.ts';
import { routeOf } from './route.ts';

/** Listed in full, since a prefix would also take real parameters such as the map coordinate `utm_zone`. */
const TRACKING = new Set(
  `utm_source utm_medium utm_campaign utm_term utm_content utm_id utm_name utm_reader utm_referrer
  utm_source_platform utm_creative_format utm_marketing_tactic
  gclid gclsrc dclid gbraid wbraid gad_source gad_campaignid srsltid _ga _gl
  fbclid igshid msclkid yclid ysclid twclid ttclid li_fat_id mc_cid mc_eid mkt_tok _hsenc _hsmi __hstc __hssc __hsfp
  pk_campaign pk_kwd mtm_source mtm_medium mtm_campaign mtm_keyword mtm_content`.split(/\s+/),
);

const SESSION = /^(?:phpsessid|jsessionid|aspsessionid[a-z]{8}|oscsid|zenid|cftoken)=/;
/** These names also number stories and conference sessions, so the value has to look like a token. */
const SESSION_BY_VALUE = /^(?:sid=[\da-f]{32}|(?:sessid|session_?id)=[\da-z]{24,})$/;
const JAVA_SESSION = /;jsessionid=[^;/]*/gi;
const ASP_NET_SESSION = /\/\(S\([a-z\d]{24}\)\)(?=\/)/g;

/** One spelling for all the spellings of a serialised URL. It names a page and is never requested. Idempotent. */
export function normalForm(url: string): string {
  if (!/[%?;#(^|]/.test(url) || !isHttp(url)) return url;
  const fragment = url.indexOf('#');
  const target = normalEscapes(fragment < 0 ? url : url.slice(0, fragment));
  const pathAt = target.indexOf('/', 'https://'.length);
  const mark = target.indexOf('?');
  const queryAt = mark < 0 ? target.length : mark;
  const path = target.slice(pathAt, queryAt).replace(JAVA_SESSION, '').replace(ASP_NET_SESSION, '');
  const query = pageParameters(target.slice(queryAt + 1));
  return `${target.slice(0, pathAt)}${path}${query && '?'}${query}${fragment < 0 ? '' : normalEscapes(routeOf(url))}`;
}

/** The first 64 bits of the normal form's SHA-256, as a signed decimal, which Redis keeps in an intset. */
export function fingerprint(url: string): string {
  return BigInt.asIntN(64, BigInt(`0x${hash('sha256', normalForm(url)).slice(0, 16)}`)).toString();
}

/** `^` and `|` are escaped because versions of Node differ on whether the URL parser does so. */
function normalEscapes(url: string): string {
  return url.replace(/%[\da-f]{2}|[|^]/gi, (written, at: number) => {
    if (written.length === 1) return encodeURIComponent(written);
    const character = String.fromCharCode(Number.parseInt(written.slice(1), 16));
    // Decoding next to a stray % could make a new escape out of it.
    const afterStray = /%[\da-f]?$/i.test(url.slice(Math.max(0, at - 2), at));
    return /[\w.~-]/.test(character) && !afterStray ? character : written.toUpperCase();
  });
}

function pageParameters(query: string): string {
  const isColdFusion = /(?:^|&)cftoken=/i.test(query);
  const namesVisitor = (pair: string): boolean =>
    TRACKING.has(pair.split('=', 1)[0] ?? '') ||
    SESSION.test(pair) ||
    SESSION_BY_VALUE.test(pair) ||
    (isColdFusion && pair.startsWith('cfid='));
  // Some servers also split at `;`, so a pair with one may hold a parameter that matters.
  return query
    .split('&')
    .filter((pair) => pair.includes(';') || !namesVisitor(pair.toLowerCase()))
    .join('&');
}
