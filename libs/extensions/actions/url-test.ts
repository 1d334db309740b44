import { isHttp } from '../../model/index.ts';
import { URL_LIMITS } from '../../scope/index.ts';
import { commandIn } from './commands.ts';
import { type Parameter, type RequestTarget, targetOf } from './target.ts';
import { antiForgeryTokenIn, mayHoldToken, unexplainedSecretIn } from './tokens.ts';
import { type Phrase, phraseOf } from './words.ts';

const READING = /download|preview|\b(?:export|feed|rss|file|attachment|share|view)s?\b|\.(?!php)[a-z\d]{2,4}$/i;

/** Whether a secret of unknown purpose stands beside a sign of action that would be too weak alone. */
function guardsAction(secret: Parameter, target: RequestTarget, text: Phrase | undefined): boolean {
  if (commandIn(target, text)) return true;
  if (target.segments.some((segment) => READING.test(segment))) return false;
  if (text && text.kind !== 'noun-like' && text.object !== 'other') return true;
  const phrases = [...target.segments, ...target.parameters.map(({ name }) => name)].map(phraseOf);
  const verbs = phrases.filter((phrase) => phrase !== undefined && phrase.object !== 'other');
  // Drupal's and phpBB's tokens have a common name, and a length of their own.
  const isKnownShape = /^(?:token=[\w-]{43}|hash=[\da-f]{8})$/.test(`${secret.name}=${secret.value}`);
  return verbs.some((phrase) => isKnownShape || phrase?.kind !== 'noun-like');
}

/**
 * Why a request for this URL would change something, or undefined if it only reads. An anti-forgery token counts in any
 * crawl, and a command only in one that `hasCredentials`. `anchor` is the text of the link, if there is one.
 */
export function actionIn(url: string, hasCredentials: boolean, anchor?: string | null): string | undefined {
  if (!isHttp(url) || !(hasCredentials || mayHoldToken(url))) return undefined;
  const target = targetOf(url.slice(0, URL_LIMITS.length));
  const token = antiForgeryTokenIn(target);
  if (token) return `anti-forgery token: ${token}`;
  const secret = unexplainedSecretIn(target);
  if (!secret && !hasCredentials) return undefined;
  const text = anchor ? phraseOf(anchor) : undefined;
  if (secret && guardsAction(secret, target, text)) return `anti-forgery token: ${secret.name}`;
  const command = hasCredentials && commandIn(target, text);
  return command ? `command: ${command}` : undefined;
}
