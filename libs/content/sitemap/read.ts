import { setImmediate } from 'node:timers/promises';
import type { DateListener, EntryReader, SitemapEntry } from './entry.ts';
import { gunzipped, isGzip } from './gzip.ts';
import { decoderFor, isXml } from './sniff.ts';
import { textReader } from './text.ts';
import { xmlReader } from './xml.ts';

/** The protocol's limits for one file. Bytes are counted after decompression. */
export const MAX_SITEMAP_BYTES = 50 * 1024 * 1024;
export const MAX_SITEMAP_URLS = 50_000;

const PIECE_BYTES = 64 * 1024;

export interface SitemapReading extends AsyncIterable<readonly SitemapEntry[]> {
  /** Once the batches have ended: the limit that cut them short, or `damage` for gzip that is cut off or corrupt. */
  readonly cutBy: 'bytes' | 'urls' | 'damage' | undefined;
}

type Progress = { cutBy: SitemapReading['cutBy'] };

/** The http(s) entries of a sitemap or feed, in batches, between which the event loop runs. Never throws. */
export function readSitemap(body: Buffer, url: string, onDate?: DateListener): SitemapReading {
  const reading: SitemapReading & Progress = {
    cutBy: undefined,
    [Symbol.asyncIterator]: () => batchesOf(body, url, reading, onDate),
  };
  return reading;
}

async function* batchesOf(
  body: Buffer,
  url: string,
  progress: Progress,
  onDate?: DateListener,
): AsyncGenerator<readonly SitemapEntry[]> {
  let read: EntryReader | undefined;
  let room = MAX_SITEMAP_URLS;
  for await (const text of textOf(body, progress)) {
    if (!read && !text.trim()) continue;
    read ??= isXml(text) ? xmlReader(url, onDate) : textReader(url);
    const entries = read(text);
    const batch = entries.slice(0, room);
    room -= batch.length;
    if (batch.length > 0) yield batch;
    if (batch.length < entries.length) {
      progress.cutBy = 'urls';
      return;
    }
  }
}

async function* textOf(body: Buffer, progress: Progress): AsyncIterable<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let room = MAX_SITEMAP_BYTES;
  const onDamage = (): void => {
    progress.cutBy = 'damage';
  };
  for await (const piece of isGzip(body) ? gunzipped(body, onDamage) : [body]) {
    decoder ??= decoderFor(piece);
    const kept = piece.subarray(0, room);
    for (let at = 0; at < kept.length; at += PIECE_BYTES) {
      yield decoder.decode(kept.subarray(at, at + PIECE_BYTES), { stream: true });
      await setImmediate();
    }
    room -= kept.length;
    if (kept.length < piece.length) {
      progress.cutBy = 'bytes';
      return;
    }
  }
  // Only a whole file ends its last line: half of a URL is another URL.
  if (!progress.cutBy) yield '\n';
}
