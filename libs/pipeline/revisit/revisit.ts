import type { Replacements } from '../../frontier/index.ts';
import type { Response } from '../../http/fetch/index.ts';
import type { ChangeKind, DueVisit } from '../../model/index.ts';
import type { Comparison } from '../../recrawl/compare/index.ts';
import type { CrawlFolder, EarlierResponse } from '../../storage/index.ts';
import type { Visit } from '../visit.ts';

/** A revisit that has been through the extract chain, with all that it is judged by. */
export interface Revisited {
  readonly visit: Visit;
  readonly due: DueVisit;
  /** The latest version's response, unless that cannot be read. */
  readonly earlier: EarlierResponse | undefined;
  readonly folder: CrawlFolder;
  readonly comparison: Comparison;
  readonly replacements: Replacements;
}

export interface Answered extends Revisited {
  readonly response: Response;
}

export type RevisitVerdict =
  | { readonly found: 'unconfirmed' | 'trouble'; readonly detail: string }
  | {
      readonly found: 'changed' | 'unchanged';
      readonly hash?: string | undefined;
      /** What changed is always stored as a version. This stores one of an unchanged page. */
      readonly isStoredAnyway?: boolean;
      /** Undefined for a version that is not listed as a change. */
      readonly change?: ChangeKind | undefined;
    };
