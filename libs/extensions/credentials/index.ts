/** What a crawl shows to be let in: basic authentication, headers and a browser's cookies. Each goes only where it belongs. */
import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { codeOf, messageOf, UserError } from '../../base/index.ts';
import {
  type Credential,
  fillVariables,
  isSecretHeader,
  MASK,
  parseBasicAuth,
  parseHeader,
  type Settings,
  splitOrigin,
  type Variables,
} from '../../config/index.ts';
import { hasExpired, type InitialCookies, parseCookieFile, storedForm } from '../../http/cookies/index.ts';
import { hostOf, originOf, siteOf } from '../../model/index.ts';
import type { Credentials } from '../../pipeline/index.ts';

type Headers = Record<string, string>;

/** The headers that the fetcher adds, and that tell nothing. */
const OWN_HEADER = /^(host|connection|content-length)$/i;

function filled(
  credential: Credential,
  option: string,
  parse: typeof parseHeader,
  variables: Variables,
): [string, string, string] {
  const { origin: bound = '', name, value } = credential;
  const origin = URL.parse(fillVariables(bound, variables, option))?.origin;
  if (!origin || origin === 'null')
    throw new UserError(`${option}: ${bound} is not an origin like https://site.example.`);
  const text =
    value === undefined
      ? splitOrigin(fillVariables(name, variables, option).trim())[1]
      : fillVariables(`${name}:${value}`, variables, option);
  try {
    const whole = parse(text);
    return [origin, whole.name, whole.value ?? ''];
  } catch (error) {
    throw new UserError(`${option}, with its variables filled in: ${messageOf(error)}.`);
  }
}

function headersByOrigin({ basicAuth, header }: Settings, variables: Variables): Map<string, Headers> {
  const origins = new Map<string, Headers>();
  const add = (origin: string, name: string, value: string): unknown =>
    origins.set(origin, { ...origins.get(origin), [name.toLowerCase()]: value });
  for (const each of basicAuth) {
    const [origin, user, password] = filled(each, '--basic-auth', parseBasicAuth, variables);
    add(origin, 'authorization', `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`);
  }
  for (const each of header) add(...filled(each, '--header', parseHeader, variables));
  return origins;
}

/** The file stays in this process. Only what a site later changes of its own cookies goes to Redis. */
async function cookiesBySite(path: string, warn: (message: string) => void): Promise<Map<string, InitialCookies>> {
  const bytes = await readFile(path).catch((error: unknown) => {
    const fix = 'Check --cookies: every worker needs the file at this path';
    throw new UserError(`Cannot read the cookie file ${path} (${codeOf(error) ?? messageOf(error)}). ${fix}.`);
  });
  const all = parseCookieFile(bytes, path, warn);
  const live = all.filter((cookie) => !hasExpired(cookie, Date.now()));
  if (live.length === 0) warn(`Every cookie in ${path} has expired. Log in with the browser, and export them again.`);
  const sites = new Map<string, typeof live>();
  for (const cookie of live) {
    const site = siteOf(cookie.domain);
    sites.set(site, [...(sites.get(site) ?? []), cookie]);
  }
  const source = hash('sha256', bytes).slice(0, 8);
  return new Map([...sites].map(([site, cookies]) => [site, { session: 0, source, cookies: storedForm(cookies) }]));
}

const maskedPair = (pair: string): string => pair.replace(/^(\s*(?:[^=]*=)?).+$/s, `$1${MASK}`);

/** A head with `mask` applied to each header's value. */
function masked(head: Buffer, mask: (name: string, value: string) => string): Buffer {
  const text = head.toString('latin1');
  const lines = text.replace(
    /(?<=\n)([^:\r\n]+)(:[ \t]*)([^\r\n]*)/g,
    (_, name, gap, value) => name + gap + mask(name, value),
  );
  return Buffer.from(lines, 'latin1');
}

export async function loadCredentials(
  settings: Settings,
  variables: Variables,
  warn: (message: string) => void,
): Promise<Credentials> {
  const origins = headersByOrigin(settings, variables);
  const sites = settings.cookies
    ? await cookiesBySite(fillVariables(settings.cookies, variables, '--cookies'), warn)
    : undefined;
  const given = new Set([...origins.values()].flatMap(Object.keys).filter(isSecretHeader));
  return {
    headersFor: (url) => origins.get(originOf(url)),
    cookiesOf: (url) => sites?.get(siteOf(hostOf(url))),
    maskRequest: (head) =>
      masked(head, (name, value) => {
        if (/^cookie$/i.test(name)) return value.split(';').map(maskedPair).join(';');
        return isSecretHeader(name) && !OWN_HEADER.test(name) ? MASK : value;
      }),
    maskResponse: (head) =>
      masked(head, (name, value) => {
        if (/^set-cookie2?$/i.test(name)) return value.replace(/^[^;]*/, maskedPair);
        return given.has(name.toLowerCase()) ? MASK : value;
      }),
  };
}
