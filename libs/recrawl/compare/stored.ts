import { isSuccess, type PageRecord } from '../../model/index.ts';
import { type CrawlFolder, readDerived, readStoredResponse } from '../../storage/index.ts';
import { type Compared, type ComparedSource, type Comparison, comparedOf, comparedWithoutBody } from './text.ts';

/** Undefined for a version that is no success. It throws if the body cannot be read. */
export async function storedSource(folder: CrawlFolder, record: PageRecord): Promise<ComparedSource | undefined> {
  const hasBody = record.outcome === 'fetched' && isSuccess(record);
  const response = hasBody ? await readStoredResponse(folder, record) : undefined;
  if (!response) return undefined;
  const body = record.dom ? await readDerived(folder, record.dom) : response.content;
  return { record, headers: response.headers, body };
}

export async function storedCompared(
  folder: CrawlFolder,
  record: PageRecord,
  comparison: Comparison,
): Promise<Compared> {
  const source = await storedSource(folder, record);
  return source ? comparedOf(source, comparison) : comparedWithoutBody(record);
}

export const storedComparedText = async (
  folder: CrawlFolder,
  record: PageRecord,
  comparison: Comparison,
): Promise<string> => (await storedCompared(folder, record, comparison)).text;
