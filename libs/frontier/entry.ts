// A queue entry is a line: url, depth, via, anchor, seed and the rare fields as JSON, with tabs between and the empty
// tail left off. `via` and `seed` are written as "N:rest", where N characters are shared with the url.

import type { QueueEntry } from '../model/index.ts';

const MAX_ANCHOR_BYTES = 40;

/** How many workers must die holding a URL, three of them with nothing else in hand, before it is failed. */
export const FATAL_STRIKES = 5;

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

export function encodeEntry({ url, depth, via, anchor, seed, strikes = 0, ...rare }: QueueEntry): string {
  const json = JSON.stringify(rare);
  const from = via ? relativeTo(url, via) : '';
  const root = seed === url ? '' : relativeTo(url, seed);
  const line = `${url}\t${depth}\t${from}\t${shortAnchor(anchor)}\t${root}\t${json === '{}' ? '' : json}`;
  return '!'.repeat(strikes) + line.trimEnd();
}

export function decodeEntry(line: string): QueueEntry {
  const strikes = line.search(/[^!]/);
  const [url = '', depth, via, anchor, seed, rare] = line.slice(strikes).split('\t');
  const entry = {
    url,
    depth: Number(depth),
    via: via ? absolute(url, via) : null,
    anchor: anchor || null,
    seed: seed ? absolute(url, seed) : url,
  };
  return rare || strikes ? { ...entry, ...JSON.parse(rare ?? '{}'), ...(strikes > 0 && { strikes }) } : entry;
}
