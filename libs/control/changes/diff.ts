import { diffTexts } from '../../base/text-diff/index.ts';
import type { PageRecord } from '../../model/index.ts';
import { type Comparison, storedComparedText } from '../../recrawl/compare/index.ts';
import { type CrawlFolder, noteDamage, StoreError, UnreadableRecord } from '../../storage/index.ts';

export interface StoredVersion {
  readonly folder: CrawlFolder;
  readonly record: PageRecord;
}

/** Undefined if the page cannot be read. A store that fails is thrown, as the page may be read later. */
async function textOf(version: StoredVersion | undefined, comparison: Comparison): Promise<string | undefined> {
  if (!version) return '';
  return storedComparedText(version.folder, version.record, comparison).catch((error: unknown) => {
    if (error instanceof StoreError) throw error;
    if (error instanceof UnreadableRecord) noteDamage(version.folder, error.damage);
    return undefined;
  });
}

/** From one version's compared text to another's, where a missing version has none. Null if either cannot be read. */
export async function diffVersions(
  before: StoredVersion | undefined,
  after: StoredVersion | undefined,
  comparison: Comparison,
): Promise<string | null> {
  const earlier = await textOf(before, comparison);
  const later = await textOf(after, comparison);
  return earlier === undefined || later === undefined ? null : diffTexts(earlier, later);
}
