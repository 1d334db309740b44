// A queue entry is a line: url, depth, via, anchor, seed and the rare fields as JSON, with tabs between and the empty
// tail left off. `via` and `seed` are written as "N:rest", where N characters are shared with the url.
// Outside a queue, an entry of another band than the normal one ends in BAND_MARK and that band's number.

import { BANDS, bandNumberOf, type Carried, type QueueEntry, type Transient } from '../model/index.ts';
import type { Trouble } from './pace.ts';

const MAX_ANCHOR_BYTES = 40;
const BAND_MARK = '\x01';
export const NORMAL_BAND = BANDS.indexOf('normal');

export const withBandMark = (line: string, band: number): string =>
  band === NORMAL_BAND ? line : line + BAND_MARK + band;

/**
 * What becomes of a URL once so many workers have died holding it. A process tries a few suspects at a time, and one
 * prime suspect, while all its other work goes on. Only the last try has the process to itself, so that no URL is
 * failed for a death that another caused.
 */
export const STRIKES = { suspect: 3, primeSuspect: 4, alone: 5, fatal: 6 } as const;

type RareField = Exclude<keyof Carried | keyof Transient | 'post', 'strikes' | 'band'>;

/** Each rare field's name in Redis. The type holds the list complete, so that no field is lost on its way through. */
const STORED_NAMES: Readonly<Record<RareField, string>> = {
  kind: 'kind',
  isSchemeGuessed: 'bare',
  chain: 'chain',
  paging: 'paging',
  post: 'post',
  isNew: 'new',
  prior: 'prior',
  revisit: 'revisit',
  isRefetch: 'again',
  needsBrowser: 'browser',
  standing: 'trap',
  attempts: 'attempts',
};

const RARE_FIELDS = Object.entries(STORED_NAMES) as [RareField, string][];

type Stored = Record<string, unknown>;

function rareFieldsOf(entry: QueueEntry): Stored | undefined {
  let stored: Stored | undefined;
  for (const [field, name] of RARE_FIELDS) {
    if (entry[field] !== undefined) stored = { ...stored, [name]: entry[field] };
  }
  return stored;
}

const readRareFields = (stored: Stored): Partial<QueueEntry> =>
  Object.fromEntries(RARE_FIELDS.filter(([, name]) => name in stored).map(([field, name]) => [field, stored[name]]));

function relativeTo(url: string, other: string): string {
  let shared = 0;
  while (shared < url.length && url.charCodeAt(shared) === other.charCodeAt(shared)) shared++;
  return `${shared}:${other.slice(shared)}`;
}

function absolute(url: string, relative: string): string {
  const colon = relative.indexOf(':');
  return url.slice(0, Number(relative.slice(0, colon))) + relative.slice(colon + 1);
}

const encoder = new TextEncoder();
const scratch = new Uint8Array(MAX_ANCHOR_BYTES);

/** Cut between characters, with nothing that would break the line or Redis's JSON parser. */
export function shortAnchor(anchor: string | null): string {
  if (!anchor || (anchor.length <= MAX_ANCHOR_BYTES && /^[ -~]*$/.test(anchor))) return anchor ?? '';
  const { written } = encoder.encodeInto(anchor.replace(/\p{Cc}/gu, ' '), scratch);
  return Buffer.from(scratch.subarray(0, written)).toString().trim();
}

export function encodeEntry(entry: QueueEntry): string {
  const { url, depth, via, anchor, seed, strikes = 0 } = entry;
  const from = via ? relativeTo(url, via) : '';
  const root = seed === url ? '' : relativeTo(url, seed);
  const rare = rareFieldsOf(entry);
  const line = `${url}\t${depth}\t${from}\t${shortAnchor(anchor)}\t${root}\t${rare ? JSON.stringify(rare) : ''}`;
  return withBandMark('!'.repeat(strikes) + line.trimEnd(), bandNumberOf(entry));
}

export function decodeEntry(marked: string): QueueEntry {
  const band = marked.at(-2) === BAND_MARK ? BANDS[Number(marked.at(-1))] : undefined;
  const line = band ? marked.slice(0, -2) : marked;
  const strikes = line.search(/[^!]/);
  const [url = '', depth, via, anchor, seed, rare] = line.slice(strikes).split('\t');
  return {
    url,
    depth: Number(depth),
    via: via ? absolute(url, via) : null,
    anchor: anchor || null,
    seed: seed ? absolute(url, seed) : url,
    ...(rare && readRareFields(JSON.parse(rare))),
    ...(strikes > 0 && { strikes }),
    ...(band && { band }),
  };
}

/** The two parts of "host<tab>entry", as entries are stored that wait outside their host's queue. */
export function splitHostLine(stored: string): { host: string; line: string } {
  const tab = stored.indexOf('\t');
  return { host: stored.slice(0, tab), line: stored.slice(tab + 1) };
}

export const decodeHostLine = (stored: string): QueueEntry => decodeEntry(splitHostLine(stored).line);

/** A URL in the failed set. */
export interface FailedUrl extends Trouble {
  readonly at: string;
  readonly entry: QueueEntry;
}

export function encodeFailure(failure: FailedUrl): string {
  const { url, depth, via, anchor, seed, band } = failure.entry;
  return JSON.stringify({ ...failure, entry: { url, depth, via, anchor, seed, band, ...rareFieldsOf(failure.entry) } });
}

export function decodeFailure(json: string): FailedUrl {
  const failure = JSON.parse(json);
  const { url, depth, via, anchor, seed, band } = failure.entry;
  return {
    ...failure,
    entry: { url, depth, via, anchor, seed, ...(band && { band }), ...readRareFields(failure.entry) },
  };
}
