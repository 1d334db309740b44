/** Logging in through a form, staying logged in, and keeping away from what would end the session. */
import { hash } from 'node:crypto';
import { UserError } from '../../base/index.ts';
import { fillVariables, type Login, maskSecrets, type Variables } from '../../config/index.ts';
import { isHttp, resolveLink } from '../../model/index.ts';
import type { Extension, FoundLink, Step } from '../../pipeline/index.ts';
import { looksLikeLogout } from './places.ts';
import type { SessionKeeper } from './session.ts';
import { memorySessionStore, type SessionStore } from './store.ts';

export { looksLikeLogout } from './places.ts';
export type { SessionStore } from './store.ts';

/** Fills in the login's variables, and loads cheerio. */
async function createKeeper(
  written: Login,
  variables: Variables,
  store: SessionStore,
  warn: (message: string) => void,
): Promise<SessionKeeper> {
  const address = fillVariables(written.url, variables, 'login.url');
  const url = resolveLink(address, address);
  if (!url || !isHttp(url))
    throw new UserError(`login.url, ${written.url}, is not a URL like https://site.example/login.`);
  const fields = Object.entries(written.fields).map(([name, value]) => [
    name,
    typeof value === 'string' ? fillVariables(value, variables, `login.fields.${name}`) : value,
  ]);
  // Another user or site needs a session of its own. The stamp goes to Redis, so no secret goes into it.
  const stamp = hash('sha256', JSON.stringify(maskSecrets({ login: written }))).slice(0, 8);
  const { SessionKeeper } = await import('./session.ts');
  return new SessionKeeper({ ...written, url, fields: Object.fromEntries(fields) }, stamp, store, warn);
}

/** Refuses logout links on every site that the crawl holds a session for, a browser's too. */
const refuseLogouts =
  (keeper: SessionKeeper | undefined): Step =>
  ({ links }, turn) => {
    const endsSession = ({ url, anchor }: FoundLink): boolean => {
      if (!isHttp(url)) return false;
      if (keeper?.covers(url)) return looksLikeLogout(url, anchor) || keeper.endsSession(url, turn);
      const { credentials } = turn;
      return Boolean(credentials?.cookiesOf(url) ?? credentials?.headersFor(url)) && looksLikeLogout(url, anchor);
    };
    return { links: links.map((link) => (endsSession(link) ? { ...link, refusal: { reason: 'logout' } } : link)) };
  };

/** Without a `login`, it only keeps the session of a browser's cookies or of a header from being ended. */
export async function loginExtension(
  login: Login | undefined,
  variables: Variables,
  store: SessionStore = memorySessionStore(),
  warn: (message: string) => void,
): Promise<Extension> {
  if (!login) return { postprocess: [refuseLogouts(undefined)] };
  const keeper = await createKeeper(login, variables, store, warn);
  return {
    prefetch: [keeper.joinSession],
    wrapDownload: keeper.refetchIfLoggedOut,
    postprocess: [refuseLogouts(keeper)],
  };
}
