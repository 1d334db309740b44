/** Keeps a crawl from following links that would change something on a site. */
import { hasCredentials, type Settings } from '../../config/index.ts';
import type { Refusal } from '../../model/index.ts';
import { compilePattern } from '../../scope/index.ts';
import { looksLikeLogout } from '../login/places.ts';
import { actionIn } from './url-test.ts';

export { guardedAgainstActions } from './extension.ts';

/** Why the crawl must not request this URL, which no link led to: one that a page's script asks for, say. */
export function harmOf(url: string, settings: Settings): Refusal | undefined {
  const isKnownToSite = hasCredentials(settings);
  const isListed = settings.login?.logout.some((pattern) => compilePattern(pattern)(url));
  if (isListed || (isKnownToSite && looksLikeLogout(url, null))) return { reason: 'logout' };
  const detail = settings.followActions ? undefined : actionIn(url, isKnownToSite);
  return detail ? { reason: 'action', detail } : undefined;
}
