// --basic-auth, --header and a login's fields. No message here repeats a value.
import { UsageError } from '../base/index.ts';
import { originOf } from '../model/index.ts';
import { parseSeed } from '../seeds/index.ts';
import { flagOf, type Written } from './option.ts';
import { hasVariable, VARIABLE } from './variables.ts';

export const MASK = '***';

/** A user and password, or a header, with the one origin that it goes to. */
export interface Credential {
  readonly origin: string | undefined;
  readonly name: string;
  /** Undefined where one variable stands for both name and value. */
  readonly value: string | undefined;
}

const ORIGIN_BOUND_OPTIONS = ['basicAuth', 'header'] as const;
const PLAIN_HEADER =
  /^(accept(-.+)?|cache-control|content-type|dnt|from|origin|referer|sec-.+|user-agent|x-requested-with)$/i;
const MANAGED_HEADER = /^(host|connection|content-length|transfer-encoding|keep-alive|upgrade|expect)$/i;
const PLAIN_FIELD = /(^|[_.[-])(user([_-]?(name|id))?|login|e?-?mail|name|account|remember\w*)\]?$/i;

export const isSecretHeader = (name: string): boolean => !PLAIN_HEADER.test(name);

export function splitOrigin(text: string): [origin: string | undefined, rest: string] {
  const [, origin, rest] = /^(https?:\/\/\S+|\$\{\w+\})\s+(.*)$/is.exec(text) ?? [];
  return rest === undefined ? [undefined, text] : [origin, rest];
}

function parseCredential(text: string, shape: string): Credential {
  const [origin, rest] = splitOrigin(text);
  const colon = rest.indexOf(':');
  const isWhole = colon === -1 ? rest.replace(VARIABLE, '') === '' : colon > 0 && !/^https?:\/\//i.test(rest);
  if (!isWhole || /[\r\n]/.test(text) || (origin && !hasVariable(origin) && !URL.parse(origin))) {
    throw new UsageError(`write it as "${shape}", or as "https://site.example ${shape}"`);
  }
  if (colon === -1) return { origin, name: rest, value: undefined };
  return { origin, name: rest.slice(0, colon), value: rest.slice(colon + 1) };
}

export const parseBasicAuth = (text: string): Credential => parseCredential(text, 'USER:PASSWORD');

export function parseHeader(text: string): Credential {
  const { origin, name, value } = parseCredential(text, 'Name: value');
  if (value === undefined) return { origin, name, value };
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new UsageError("a header's name is one word, before a colon");
  if (MANAGED_HEADER.test(name)) throw new UsageError(`${name} is set by Weft for each request. Leave it out`);
  if (/[^\t\P{Cc}]/u.test(value)) throw new UsageError("a header's value cannot hold control characters");
  return { origin, name, value: value.trim() };
}

const listed = (value: unknown): string[] =>
  value === undefined ? [] : [value].flat().map((item) => `${item}`.trim());

/** A value whose secrets are all variables, such as `Bearer ${TOKEN}` or `sid=${SID}`, needs no mask. */
function masked(value: string): string {
  const rest = value.replace(/^[a-z]+ (?=\$\{)/i, '').replace(new RegExp(`(?:[\\w.-]+=)?${VARIABLE.source}`, 'g'), '');
  return /^[\s;:,]*$/.test(rest) ? value : MASK;
}

function maskCredential(key: (typeof ORIGIN_BOUND_OPTIONS)[number], text: string): string {
  const [origin, rest] = splitOrigin(text);
  const [, name, gap, value = rest] = /^([^:]*)(:\s*)(.*)$/s.exec(rest) ?? [];
  if (key === 'header' && name && !isSecretHeader(name)) return text;
  const prefix = origin ? `${origin} ` : '';
  if (name && value) return `${prefix}${name}${gap}${masked(value)}`;
  // With no password, the user name is the secret: many APIs take a key that way.
  return masked(rest) === rest ? `${prefix}${rest}` : `${prefix}${MASK}:${MASK}`;
}

const maskProxy = (url: string): string =>
  url.replace(/^((?:\w+:\/\/)?[^:]*:)(.*)@/s, (_, start: string, password: string) => `${start}${masked(password)}@`);

const partOf = (value: unknown, key: string): unknown =>
  value instanceof Object ? Reflect.get(value, key) : undefined;

const entriesOf = (value: unknown): [string, unknown][] => (value instanceof Object ? Object.entries(value) : []);

/** A form's fields are known by their names, and a step's boxes by the last word of their selectors. */
function maskTyped(typed: unknown, nameOf: (key: string) => string): Written {
  const isPlain = (key: string, value: unknown): boolean => typeof value === 'boolean' || PLAIN_FIELD.test(nameOf(key));
  return Object.fromEntries(
    entriesOf(typed).map(([key, value]) => [key, isPlain(key, value) ? value : masked(`${value}`)]),
  );
}

function maskStep(step: unknown): unknown {
  const fill = partOf(step, 'fill');
  return fill ? { fill: maskTyped(fill, (selector) => selector.match(/[\w-]+/g)?.at(-1) ?? '') } : step;
}

function maskLogin(login: object): Written {
  const fields = partOf(login, 'fields');
  const steps = partOf(login, 'steps');
  return {
    ...login,
    ...(fields !== undefined && { fields: maskTyped(fields, String) }),
    ...(Array.isArray(steps) && { steps: steps.map(maskStep) }),
  };
}

/** Where the login holds a mask, such as `login.fields.password`. */
function maskInLogin(login: unknown): string | undefined {
  const maskedKey = (typed: unknown): string | undefined => entriesOf(typed).find(([, value]) => value === MASK)?.[0];
  const field = maskedKey(partOf(login, 'fields'));
  if (field) return `login.fields.${field}`;
  const step = entriesOf(partOf(login, 'steps')).find(([, each]) => maskedKey(partOf(each, 'fill')));
  return step && `login.steps[${step[0]}]`;
}

/** The options as they may be shown or stored: `***` stands for each secret that was written out. */
export function maskSecrets(options: Written): Written {
  const shown = { ...options };
  for (const key of ORIGIN_BOUND_OPTIONS)
    if (options[key]) shown[key] = listed(options[key]).map((text) => maskCredential(key, text));
  if (options.proxy) shown.proxy = listed(options.proxy).map(maskProxy);
  if (options.login instanceof Object) shown.login = maskLogin(options.login);
  return shown;
}

/** The option to give again, if these options hold a mask where a secret should be. */
export function missingSecret(options: Written): string | undefined {
  const key = ORIGIN_BOUND_OPTIONS.find((option) => listed(options[option]).some((text) => /:\s*\*\*\*$/.test(text)));
  if (key) return flagOf(key);
  if (listed(options.proxy).some((url) => url.includes(`:${MASK}@`))) return flagOf('proxy');
  const place = maskInLogin(options.login);
  return place && `--config, for ${place},`;
}

function seedOrigins({ seeds, seedsFile }: Written): string[] {
  const parsed = seedsFile === undefined ? listed(seeds).map(parseSeed) : [];
  return parsed.flatMap((seed) => ('url' in seed ? originOf(seed.url) : []));
}

/** Gives an origin to each credential that names none: the one that it had before, or else the seeds' one. */
export function bindCredentials(given: Written, stored: Written | undefined): Written {
  const bound: Record<string, string[]> = {};
  for (const key of ORIGIN_BOUND_OPTIONS.filter((option) => given[option] !== undefined)) {
    const before = new Set(listed(stored?.[key]).map((text) => splitOrigin(text)[0]));
    const [origin, other] = before.size === 1 ? before : new Set(seedOrigins(given));
    bound[key] = listed(given[key]).map((text) => {
      if (splitOrigin(text)[0]) return text;
      if (origin && !other) return `${origin} ${text}`;
      const shape = key === 'header' ? 'Name: value' : 'USER:PASSWORD';
      const fix = `Name it, as in ${flagOf(key)} "https://site.example ${shape}"`;
      throw new UsageError(`${flagOf(key)} goes to one origin only, and the seeds do not say which. ${fix}.`);
    });
  }
  return bound;
}
