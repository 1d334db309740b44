// One login by steps in a browser, and the look at a page that tells whether its session holds.
import { formatDuration, UserError } from '../../base/index.ts';
import type { Login, LoginStep } from '../../config/index.ts';
import { Document } from '../../content/document/index.ts';
import { Jar, type WebStorage } from '../../http/cookies/index.ts';
import { withoutFragment } from '../../model/index.ts';
import type { Turn } from '../../pipeline/index.ts';
import { RenderError } from '../render/browser/contract.ts';
import type { LoginBrowser, LoginFailure, LoginJob, LoginResult } from '../render/browser/login-contract.ts';
import { LoginRequests } from './browser-requests.ts';
import type { TypedText } from './destination.ts';
import { withoutQuery } from './places.ts';
import { browse, isLoggedIn, logoutsIn, type Session, SiteTrouble } from './sign-in.ts';

/** Every turn reads the session from Redis, and an app may keep all its data in storage. */
const MAX_STORAGE_LENGTH = 64 * 1024;

const AS_UTF8 = new Map([['content-type', ['text/html; charset=utf-8']]]);

type Plan = Pick<LoginJob, 'url' | 'steps' | 'cookies' | 'storage' | 'givesUpAtRest'>;

interface Attempt {
  readonly result: LoginResult;
  readonly requests: LoginRequests;
  /** The last that the tab showed. */
  readonly document: Document | undefined;
}

async function attempt(turn: Turn, browser: LoginBrowser, login: Login, plan: Plan): Promise<Attempt> {
  const requests = new LoginRequests(turn);
  let document: Document | undefined;
  try {
    const result = await browser.logIn({
      ...plan,
      network: requests,
      signal: requests.signal,
      userAgent: turn.userAgent,
      timeoutMs: turn.settings.timeout,
      maxLength: turn.settings.maxBodySize,
      showsSuccess(url, html) {
        document = new Document(url, Buffer.from(html), AS_UTF8);
        return isLoggedIn(document, login);
      },
    });
    return { result, requests, document };
  } catch (error) {
    throw error instanceof RenderError ? new SiteTrouble(`${error.reason} (${error.message})`) : error;
  } finally {
    requests.close();
  }
}

/** Says what the step does, and nothing of what it types. */
function describeStep({ go, fill = {}, press, wait }: LoginStep): string {
  if (go) return `go to ${withoutQuery(go)}`;
  if (press) return `press ${press}`;
  return wait ? `wait for ${wait}` : `fill ${Object.keys(fill).join(' and ')}`;
}

function errorOf(failure: LoginFailure, requests: LoginRequests, login: Login, timeoutMs: number): Error {
  const { objection, trouble, lastPage } = requests;
  if (objection?.isCertain) return new UserError(objection.message);
  if (trouble) return trouble;
  if (!lastPage) return new SiteTrouble(`the browser could not open ${withoutQuery(login.url)}`);
  const where = `${withoutQuery(failure.url)} (HTTP ${lastPage.status})`;
  const perhaps = objection ? `. Or else: ${objection.message}` : '';
  const step = failure.step === undefined ? undefined : login.steps?.[failure.step];
  if (!step) {
    const fix = 'Check the user name and password, and login.success';
    return new UserError(
      `the steps led to ${where}, where nothing matches ${JSON.stringify(login.success)}. ${fix}${perhaps}`,
    );
  }
  const cause = failure.isTimeout ? `found nothing to act on for ${formatDuration(timeoutMs)}` : 'cannot be done';
  return new UserError(`login.steps[${failure.step}], ${describeStep(step)}, ${cause} on ${where}${perhaps}`);
}

/** The shortest items that fit, less any that holds the password. */
function keptOf({ origin, local, session }: WebStorage, typed: TypedText): WebStorage | undefined {
  const lengthOf = ([name, value]: readonly [string, string]): number => name.length + value.length;
  const items = [...local, ...session].filter(([, value]) => !typed.hasPasswordIn(value));
  const kept = new Set<unknown>();
  let length = 0;
  for (const item of items.sort((a, b) => lengthOf(a) - lengthOf(b))) {
    length += lengthOf(item);
    if (length <= MAX_STORAGE_LENGTH) kept.add(item);
  }
  if (kept.size === 0) return undefined;
  return { origin, local: local.filter((item) => kept.has(item)), session: session.filter((item) => kept.has(item)) };
}

/** The session is made by now, so no trouble here may cost it. */
async function showsSuccessPlainly(turn: Turn, login: Login, url: string, jar: Jar): Promise<boolean> {
  const landing = await browse(turn, { url }, { jar, outlastsTurn: true }, () => true).catch(() => undefined);
  return landing !== undefined && isLoggedIn(landing.document, login);
}

/** `start` is login.url with its fragment, and `wanted` the page that waits. */
export async function signInBySteps(
  turn: Turn,
  browser: LoginBrowser,
  login: Login,
  start: string,
  wanted: string,
): Promise<Omit<Session, 'stamp'>> {
  const jar = new Jar({}, turn.credentials?.cookiesOf(login.url));
  const plan = { url: start, steps: login.steps ?? [], cookies: jar.all(), storage: undefined, givesUpAtRest: false };
  const { result, requests, document } = await attempt(turn, browser, login, plan);
  if (result.kind === 'failure') throw errorOf(result, requests, login, turn.settings.timeout);
  jar.takeChanges(login.url, result.cookiesBefore, result.cookiesAfter);
  const { typed, lastPage } = requests;
  const isRepeatable = lastPage?.method === 'GET' && !typed.hasPasswordIn(result.url);
  const landing = isRepeatable ? result.url : undefined;
  const checked = landing ?? wanted;
  const isPlain = await showsSuccessPlainly(turn, login, withoutFragment(checked), jar);
  return {
    cookies: jar.contents(),
    storage: keptOf(result.storage, typed),
    formUrl: withoutFragment(typed.firstPage ?? login.url),
    probe: isPlain ? withoutFragment(checked) : landing,
    isMarkScripted: !isPlain,
    logouts: document ? logoutsIn(document, login) : [],
  };
}

/** Whether the page shows `success` to the turn's session. Undefined if the site could not tell. */
export async function showsSuccessInBrowser(
  turn: Turn,
  browser: LoginBrowser,
  login: Login,
  url: string,
): Promise<boolean | undefined> {
  const plan = { url, steps: [], cookies: turn.jar.all(), storage: turn.webStorage, givesUpAtRest: true };
  const { result, requests } = await attempt(turn, browser, login, plan);
  if (result.kind === 'failure') return requests.trouble ? undefined : false;
  turn.jar.takeChanges(login.url, result.cookiesBefore, result.cookiesAfter);
  return true;
}
