// How a feature joins the pipeline. The login, rules, baselines and users' plug-ins all come this way.
import type { Turn } from './turn.ts';
import type { Visit, VisitChange } from './visit.ts';

export const CHAIN_NAMES = ['prefetch', 'fetch', 'extract', 'write', 'postprocess'] as const;

export type ChainName = (typeof CHAIN_NAMES)[number];

export type Step = (visit: Visit, turn: Turn) => VisitChange | undefined | Promise<VisitChange | undefined>;

export type Chains = Readonly<Record<ChainName, readonly Step[]>>;

/** Gives the visit its response and content, or an outcome. */
export type Downloader = (visit: Visit, turn: Turn) => Promise<Visit>;

/** An extension's steps come after Weft's own in each chain, and in `fetch` before the download. */
export interface Extension extends Partial<Chains> {
  /** Steps that see what the extract chain made of a visit, before any of it is written. */
  readonly review?: readonly Step[];
  /** Wraps the download, to change its request or its response, or to repeat it. The first extension is outermost. */
  readonly wrapDownload?: (download: Downloader) => Downloader;
  /** Its steps may build a page's tree. A process keeps one tree at a time, so pages then go through the chains singly. */
  readonly buildsTrees?: boolean;
}
