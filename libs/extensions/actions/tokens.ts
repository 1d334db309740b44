// Anti-forgery tokens. A site puts one in a link only if following the link changes something.
import type { Parameter, RequestTarget } from './target.ts';
import { wordSet } from './words.ts';

/** The frameworks' own names, less punctuation. */
const TOKEN_NAMES = wordSet(`authenticitytoken requestverificationtoken requesttoken securitytoken sectok sesskey sesc
  formkey formtoken formhash mypostkey postkey logoutkey logouthash xftoken atltoken pauth fkey jenkinscrumb`);
const TOKEN_NAME = /[cx]srf|forgery|wpnonce|^(?:_token|_authenticator|\.crumb)$/i;
/** Signed URLs and OpenID requests have a nonce too, against replay. */
const SIGNATURE_NAME = /^(?:sig|hmac|expires|client_id)$|signature$/i;
const PAGING_NAME = /page|paging|next|prev|continu|cursor|after|before|offset|scroll|resum|start|sync|skip/i;

/** Tokens whose name says little, by their whole `name=value`. */
const TOKEN_SHAPES = [
  // MediaWiki
  /^\w*token=[\da-f]{32,}[+ ]\\$/i,
  // Joomla
  /^[\da-f]{32}=1$/,
  // Simple Machines
  /^(?=[a-f]*\d)[a-f][\da-f]{6,11}=[\da-f]{32}$/,
  // XenForo
  /^t=\d{10},[\da-f]{32}$/,
  // WordPress plug-ins
  /^security=[\da-f]{10}$/,
];

/** Part of every name and shape in this file. */
const TOKEN_HINT = /tok|nonce|[cx]srf|forgery|key|hash|auth|crumb|ticket|sesc|security|[=,&?][\da-f]{32}/i;

/** False for most URLs, which then need not be taken apart. */
export const mayHoldToken = (url: string): boolean => TOKEN_HINT.test(url);

const hasTokenName = (name: string): boolean =>
  TOKEN_NAME.test(name) || TOKEN_NAMES.has(name.toLowerCase().replace(/[\W_]/g, ''));

const looksRandom = (value: string): boolean => /^[\w+/=.~:-]{8,}$/.test(value) && /\d|[a-z][A-Z]/.test(value);

/** The name of the URL's anti-forgery token. */
export function antiForgeryTokenIn({ segments, parameters }: RequestTarget): string | undefined {
  const isSigned = parameters.some(({ name }) => SIGNATURE_NAME.test(name));
  const isToken = ({ name, value }: Parameter): boolean => {
    if (TOKEN_SHAPES.some((shape) => shape.test(`${name}=${value}`))) return true;
    if (/^(?:|0|1|true|false|on|off)$/i.test(value)) return false;
    return hasTokenName(name) || (!isSigned && /(?<!an|re|de|pro)nonce$/i.test(name));
  };
  const startsPair = (segment: string, at: number): boolean =>
    /^(?:form_key|_?[cx]srf(?:_?token)?)$/i.test(segment) && /^[a-z\d]{16,}$/i.test(segments[at + 1] ?? '');
  return parameters.find(isToken)?.name ?? segments.find(startsPair);
}

/** A secret of unknown purpose: it may guard an action, and may as well sign a download. */
export const unexplainedSecretIn = ({ parameters }: RequestTarget): Parameter | undefined =>
  parameters.find(
    ({ name, value }) =>
      /token$|^(?:hash|auth|crumb|ticket|tok)$/i.test(name) && !PAGING_NAME.test(name) && looksRandom(value),
  );
