/** Logging in through a form or by steps in a browser, staying logged in, and keeping away from what would end the session. */
import { hash } from 'node:crypto';
import { type Login, maskSecrets, type Variables } from '../../config/index.ts';
import { isHttp } from '../../model/index.ts';
import type { Extension, FoundLink, Step } from '../../pipeline/index.ts';
import type { LoginBrowser } from '../render/browser/login-contract.ts';
import { looksLikeLogout } from './places.ts';
import type { SessionKeeper } from './session.ts';
import { memorySessionStore, type SessionStore } from './store.ts';
import { withVariables } from './variables.ts';

export type { SessionStore } from './store.ts';

/** What a process gives to its login. */
export interface LoginServices {
  readonly variables: Variables;
  /** Where the cluster keeps its login. Without it, the login is this process's alone. */
  readonly sessions?: SessionStore | undefined;
  /** Without one, a process leaves a login with steps to a renderer. */
  readonly browser?: LoginBrowser | undefined;
  warn(message: string): void;
}

/** Fills in the login's variables, and loads cheerio. */
async function createKeeper(written: Login, services: LoginServices): Promise<SessionKeeper> {
  const { variables, sessions = memorySessionStore(), browser, warn } = services;
  const { login, start } = withVariables(written, variables, browser !== undefined);
  // Another user or site needs a session of its own. The stamp goes to Redis, so no secret goes into it.
  const stamp = hash('sha256', JSON.stringify(maskSecrets({ login: written }))).slice(0, 8);
  const { SessionKeeper } = await import('./session.ts');
  const { methodOf } = await import('./method.ts');
  return new SessionKeeper(login, methodOf(login, start, browser), stamp, sessions, warn);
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
export async function loginExtension(login: Login | undefined, services: LoginServices): Promise<Extension> {
  if (!login) return { postprocess: [refuseLogouts(undefined)] };
  const keeper = await createKeeper(login, services);
  return {
    prefetch: [keeper.joinSession],
    buildsTrees: true,
    wrapDownload: keeper.refetchIfLoggedOut,
    review: login.steps ? [keeper.reviewRendered] : [],
    postprocess: [refuseLogouts(keeper)],
  };
}
