/** Logging in through a form, staying logged in, and keeping away from what would end the session. */
import { hash } from 'node:crypto';
import { UserError } from '../../base/index.ts';
import { fillVariables, type Login, maskSecrets, type Variables } from '../../config/index.ts';
import { isHttp, resolveLink } from '../../model/index.ts';
import type { FoundLink, Step } from '../../pipeline/index.ts';
import { looksLikeLogout } from './places.ts';
import type { LoginDesk, SessionStore } from './session.ts';

export type { SessionStore } from './session.ts';

/** Fills in the login's variables, and loads cheerio. */
export async function openDesk(
  written: Login,
  variables: Variables,
  store: SessionStore,
  warn: (message: string) => void,
): Promise<LoginDesk> {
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
  const { LoginDesk } = await import('./session.ts');
  return new LoginDesk({ ...written, url, fields: Object.fromEntries(fields) }, stamp, store, warn);
}

/** Bars logout links on every site that the crawl holds a session for, a browser's too. */
export const barLogouts =
  (desk: LoginDesk | undefined): Step =>
  ({ links }, turn) => {
    const endsSession = ({ url, anchor }: FoundLink): boolean => {
      if (!isHttp(url)) return false;
      if (desk?.covers(url)) return looksLikeLogout(url, anchor) || desk.endsSession(url, turn);
      const { credentials } = turn;
      return Boolean(credentials?.cookiesOf(url) ?? credentials?.headersFor(url)) && looksLikeLogout(url, anchor);
    };
    return { links: links.map((link) => (endsSession(link) ? { ...link, barred: 'logout' } : link)) };
  };
