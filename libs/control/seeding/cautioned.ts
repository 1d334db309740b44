import { hasCredentials, type Settings, settingsOf, storedOptions } from '../../config/index.ts';
import { fingerprint, isSuccess } from '../../model/index.ts';
import { type CrawlFolder, readRecords, readStoredContent } from '../../storage/index.ts';

const heedsCautions = (settings: Settings): boolean => hasCredentials(settings) && !settings.followActions;

/** A crawl from before --follow-actions has no such key, and followed them all. */
async function heededCautions(earlier: CrawlFolder): Promise<boolean> {
  const options = await storedOptions(earlier);
  return options?.followActions !== undefined && heedsCautions(settingsOf(options));
}

/**
 * The fingerprints of links that a baseline followed although they ask for confirmation or another method. Their URLs
 * do not show that, so the new crawl must not take them over, but judge them when it meets them on their pages.
 */
export async function cautionedKeys(earlier: CrawlFolder, settings: Settings): Promise<Set<string>> {
  const keys = new Set<string>();
  if (settings.revisit === 'seeds' || !heedsCautions(settings) || (await heededCautions(earlier))) return keys;
  for await (const record of readRecords(earlier)) {
    if (!isSuccess(record) || record.external) continue;
    const content = await readStoredContent(earlier, record, { needs: 'links' });
    for (const { url, caution } of content?.links() ?? []) if (caution) keys.add(fingerprint(url));
  }
  return keys;
}
