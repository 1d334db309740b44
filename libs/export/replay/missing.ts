// Why a request has no answer in the archive.
import { FAIL_REASONS, SKIP_REASONS } from '../../model/index.ts';
import type { Archive } from './archive.ts';
import type { ReplayRequest } from './copies.ts';

export interface Absence {
  /** One of the crawl's reasons, or a word like them. */
  readonly reason: string;
  readonly sentence: string;
  readonly detail?: string | undefined;
  /** A URL that may be of use instead, and what it is. */
  readonly lead?: { readonly label: string; readonly url: string; readonly at?: number } | undefined;
}

const REASONS = { ...SKIP_REASONS, ...FAIL_REASONS };

export async function whyMissing(archive: Archive, request: ReplayRequest, isPage: boolean): Promise<Absence> {
  const record = await archive.recordOf(request);
  const lead = record?.via ? { label: 'The page that links to it', url: record.via } : undefined;
  if (record?.reason) return { reason: record.reason, sentence: REASONS[record.reason], detail: record.detail, lead };
  if (record?.external) {
    const sentence = 'It lies outside the crawl, and was only checked.';
    return { reason: 'external', sentence, detail: `It answered ${record.status}.`, lead };
  }
  if (request.method !== 'GET') {
    return { reason: 'never-sent', sentence: `The crawl never sent this ${request.method}. A replay changes nothing.` };
  }
  if (!isPage && !archive.settings.assets) {
    return {
      reason: 'no-assets',
      sentence: 'The crawl ran without --assets, which fetches images, styles and scripts.',
    };
  }
  const sentence = 'The crawl never met this URL, or had not come to it yet.';
  return { reason: 'never-met', sentence, detail: `weft why ${archive.folder.name} URL tells which.` };
}

export const tooEarly = (url: string, at: number): Absence => ({
  reason: 'too-early',
  sentence: 'It was first captured after the time that is shown.',
  lead: { label: 'Its first version', url, at },
});
