// Puts a Lua script together from lua/. Keys and constants are spelled in TypeScript alone.
import { readFileSync } from 'node:fs';
import { BANDS } from '../model/index.ts';
import { NORMAL_BAND, STRIKES } from './entry.ts';
import { KEY_NAMES, NAMED_AREAS, SPILL_FORMAT } from './keys.ts';
import { LEASE_MS } from './lease.ts';
import { CLAIM_MS, EARLY_MS, FIRST_BACK_OFF_MS, MAX_BACK_OFF_MS } from './pace.ts';

export type ScriptName =
  | 'add'
  | 'claim'
  | 'commit'
  | 'company'
  | 'create'
  | 'follow'
  | 'heartbeat'
  | 'hold'
  | 'lease'
  | 'letters'
  | 'login'
  | 'met'
  | 'outbox'
  | 'overrule'
  | 'promote'
  | 'quota'
  | 'render'
  | 'renew'
  | 'report'
  | 'retry'
  | 'revisit'
  | 'robots'
  | 'schedule'
  | 'seat'
  | 'seats'
  | 'seed'
  | 'share'
  | 'sift'
  | 'slow'
  | 'spill'
  | 'steer'
  | 'sweep'
  | 'tidy'
  | 'uncrowd'
  | 'unspill'
  | 'webhook';

const CONSTANTS = {
  CLAIM_MS,
  EARLY_MS,
  FIRST_BACK_OFF_MS,
  LAST_BAND: BANDS.length - 1,
  LEASE_MS,
  MAX_BACK_OFF_MS,
  NAMED_AREAS,
  NORMAL_BAND,
  SPILL_FORMAT,
  SUSPECT_STRIKES: STRIKES.suspect,
  PRIME_SUSPECT_STRIKES: STRIKES.primeSuspect,
  ALONE_STRIKES: STRIKES.alone,
  FATAL_STRIKES: STRIKES.fatal,
};

const read = (file: string): string => readFileSync(new URL(`lua/${file}.lua`, import.meta.url), 'utf8');

/** Adds the parts on the code's `uses` line to `parts`, each once and after those that it uses itself. */
function collectParts(code: string, parts: Map<string, string>): Map<string, string> {
  const names = /^-- uses: (.*)/m.exec(code)?.[1]?.split(', ') ?? [];
  for (const name of names) {
    if (parts.has(name)) continue;
    const part = read(`parts/${name}`);
    collectParts(part, parts).set(name, part);
  }
  return parts;
}

/** A script is its flags, the keys and constants that it mentions, the parts that it uses, and its body. */
export function assemble(name: ScriptName): string {
  const [flags, ...lines] = read(name).split('\n');
  const body = lines.join('\n');
  const code = [read('parts/base'), ...collectParts(body, new Map()).values(), body].join('\n');
  const mentions = (word: string): boolean => new RegExp(`\\b${word}\\b`).test(code);
  const keys = Object.entries(KEY_NAMES)
    .filter(([key]) => mentions(`key\\.${key}`))
    .map(([key, suffix]) => `${key} = KEYS[1] .. ':${suffix}'`);
  const constants = Object.entries(CONSTANTS)
    .filter(([constant]) => mentions(constant))
    .map(([constant, value]) => `local ${constant} = ${value}`);
  return [flags?.trim(), `local key = { ${keys.join(', ')} }`, ...constants, code].join('\n');
}
