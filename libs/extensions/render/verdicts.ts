// `--render auto` checks itself: it renders a few pages of each kind, and sees whether that adds anything.
import { LRUCache } from 'lru-cache';
import type { RenderVerdict } from '../../frontier/index.ts';
import { fingerprint, hostOf, pathOf } from '../../model/index.ts';
import type { FoundLink } from '../../pipeline/index.ts';
import { type Look, textLength } from './look.ts';
import type { SharedRenderState } from './store.ts';

/** Of a kind that needs no browser, one page in so many is checked all the same. */
const RECHECK_EVERY = 500n;
/** Another worker's check may overturn a verdict. */
const VERDICT_TTL_MS = 10_000;
const MAX_SECTION = 40;

/** The browser adds something if a page's text or its links grow by this share, or by this much. */
const GAIN = { textShare: 0.2, leastText: 30, muchText: 1000, linkShare: 0.1, manyLinks: 5 } as const;

/** A page's section, depth and look. `/blog/2024/tides` and `/blog/2025/fees` are of one kind if they look alike. */
export function kindOfPage(url: string, look: Look): string {
  const [path = '', query] = pathOf(url).split('?', 2);
  const folders = path.split('/').slice(1, -1);
  const section = (folders[0] ?? '').replace(/\d+/g, '0').slice(0, MAX_SECTION);
  return `${look} ${section} ${folders.length}${query ? '?' : ''}`;
}

interface Reading {
  readonly html: Buffer;
  readonly links: readonly FoundLink[];
}

/** Links to other hosts do not count, as those are what adverts and share buttons add. */
export function hasGained(url: string, plain: Reading, rendered: Reading): boolean {
  const textBefore = textLength(plain.html.toString());
  const newText = textLength(rendered.html.toString()) - textBefore;
  if (newText >= Math.min(Math.max(GAIN.leastText, textBefore * GAIN.textShare), GAIN.muchText)) return true;
  const known = new Set([url, ...plain.links.map((link) => link.url)]);
  const isNew = (link: FoundLink): boolean => !link.carries && !known.has(link.url) && hostOf(link.url) === hostOf(url);
  return rendered.links.filter(isNew).length >= Math.min(known.size * GAIN.linkShare, GAIN.manyLinks);
}

/** The cluster's verdicts, with those that are settled kept at hand. */
export class Verdicts {
  private readonly store: SharedRenderState;
  private readonly settled = new LRUCache<string, RenderVerdict>({ max: 10_000, ttl: VERDICT_TTL_MS });

  constructor(store: SharedRenderState) {
    this.store = store;
  }

  /** `unknown` asks for this page to be checked. */
  async of(url: string, kind: string): Promise<RenderVerdict> {
    const host = hostOf(url);
    const name = `${host} ${kind}`;
    let verdict = this.settled.get(name);
    if (!verdict) {
      verdict = await this.store.verdict(host, kind);
      if (verdict !== 'unknown') this.settled.set(name, verdict);
    }
    return verdict === 'plain' && BigInt(fingerprint(url)) % RECHECK_EVERY === 0n ? 'unknown' : verdict;
  }

  async noteCheck(url: string, kind: string, isGain: boolean): Promise<void> {
    await this.store.noteCheck(hostOf(url), kind, isGain);
    this.settled.delete(`${hostOf(url)} ${kind}`);
  }
}
