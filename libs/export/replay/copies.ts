import type { PageRecord } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';

/** What a browser asks of the archive. */
export interface ReplayRequest {
  readonly url: string;
  readonly method: string;
  readonly contentType: string;
  readonly body: Buffer;
}

/** A response that was stored at some time. */
export interface StoredCopy
  extends Pick<PageRecord, 'warc' | 'original' | 'truncated' | 'contentCutAt' | 'status'>,
    Partial<Pick<PageRecord, 'contentType' | 'location'>> {
  readonly folder: CrawlFolder;
  /** In milliseconds. */
  readonly at: number;
  /** Equal for two copies that say the same. */
  readonly digest: string | undefined;
}

export const plainRequest = (url: string): ReplayRequest => ({
  url,
  method: 'GET',
  contentType: '',
  body: Buffer.alloc(0),
});

/** Of copies in the order of their times. */
export const copyAt = (copies: readonly StoredCopy[], time: number): StoredCopy | undefined =>
  copies.findLast(({ at }) => at <= time);
