// The two ways to log in: by sending a form, and by steps in a browser.
import type { Login } from '../../config/index.ts';
import type { Turn } from '../../pipeline/index.ts';
import type { LoginBrowser } from '../render/browser/login-contract.ts';
import { showsSuccessInBrowser, signInBySteps } from './browser-sign-in.ts';
import { browse, isLoggedIn, type Session, signIn } from './sign-in.ts';

/** This process has no browser, so the URL in hand is for a renderer. */
export class NeedsBrowser extends Error {}

export interface LoginMethod {
  /** Undefined in a process that cannot log in. `wanted` is the page that waits. */
  readonly signIn: ((turn: Turn, wanted: string) => Promise<Omit<Session, 'stamp'>>) | undefined;
  /** Whether `url` matches `success` in the turn's session. It follows no redirect that `avoids` names. */
  showsSuccess(
    turn: Turn,
    session: Session,
    url: string,
    avoids: (url: string) => boolean,
  ): Promise<boolean | undefined>;
}

/** `start` is login.url with its fragment. */
export function methodOf(login: Login, start: string, browser: LoginBrowser | undefined): LoginMethod {
  const showsSuccess: LoginMethod['showsSuccess'] = async (turn, { isMarkScripted }, url, avoids) => {
    if (!isMarkScripted) return isLoggedIn((await browse(turn, { url }, {}, () => true, avoids)).document, login);
    if (!browser) throw new NeedsBrowser();
    return showsSuccessInBrowser(turn, browser, login, url);
  };
  if (!login.steps) return { signIn: (turn, wanted) => signIn(turn, login, wanted), showsSuccess };
  return { signIn: browser && ((turn, wanted) => signInBySteps(turn, browser, login, start, wanted)), showsSuccess };
}
