import { fingerprint } from '../../model/index.ts';
import { type CrawlFolder, findRecords } from '../../storage/index.ts';
import { checkLinks, readTargets } from './check.ts';
import type { LinkTargets } from './targets.ts';
import type { BrokenLink, Finding } from './verdict.ts';

/** All the links that fail at one URL. */
export interface BrokenTarget extends Finding {
  /** The end of the links' redirects. */
  readonly url: string;
  /** The other addresses by which it is linked. */
  readonly linkedAs: readonly string[];
  readonly isSeed: boolean;
  /** The pages, sitemaps and style sheets that hold the links, each once. */
  readonly from: readonly string[];
}

interface Group {
  readonly finding: Finding;
  readonly spellings: Set<string>;
  readonly from: Set<string>;
}

/** A loop has no end, and a missing anchor is no fault of its page, so each of those is its own target. */
function keyOfTarget({ to, reason }: BrokenLink, targets: LinkTargets): string {
  if (reason === 'redirect-loop' || reason === 'missing-anchor') return to;
  return String(targets.hopsFrom(BigInt(fingerprint(to))).at(-1));
}

/** What `brokenLinks` finds, by target: those that most pages link to come first. */
export async function brokenTargets(folder: CrawlFolder): Promise<BrokenTarget[]> {
  const targets = await readTargets(folder);
  const groups = new Map<string, Group>();
  for await (const link of checkLinks(folder, targets, {})) {
    const { from, to, status, reason, verdict } = link;
    const key = keyOfTarget(link, targets);
    const group = groups.get(key) ?? { finding: { status, reason, verdict }, spellings: new Set(), from: new Set() };
    group.spellings.add(to);
    group.from.add(from);
    groups.set(key, group);
  }
  const urls = new Map<string, string>();
  const keys = new Set([...groups.keys()].filter((key) => !URL.canParse(key)));
  if (keys.size > 0) for await (const { key, url } of findRecords(folder, keys)) urls.set(key, url);
  const found = [...groups].map(([key, { finding, spellings, from }]): BrokenTarget => {
    const url = urls.get(key) ?? [...spellings][0] ?? key;
    const linkedAs = [...spellings].filter((spelling) => spelling !== url);
    return { url, ...finding, linkedAs, isSeed: from.has(''), from: [...from].filter(Boolean) };
  });
  return found.sort((a, b) => b.from.length - a.from.length || (a.url < b.url ? -1 : 1));
}
