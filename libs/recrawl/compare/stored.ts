import { isSuccess, type PageRecord } from '../../model/index.ts';
import { type CrawlFolder, readDerived, readStoredResponse } from '../../storage/index.ts';
import { type Compared, type Comparison, comparedOf, comparedWithoutBody } from './text.ts';

/** What is compared of a stored version. It throws if the body cannot be read. */
export async function storedCompared(
  folder: CrawlFolder,
  record: PageRecord,
  comparison: Comparison,
): Promise<Compared> {
  const hasBody = record.outcome === 'fetched' && isSuccess(record);
  const response = hasBody ? await readStoredResponse(folder, record) : undefined;
  if (!response) return comparedWithoutBody(record);
  const body = record.dom ? await readDerived(folder, record.dom) : response.content;
  return comparedOf({ record, headers: response.headers, body }, comparison);
}

export const storedComparedText = async (
  folder: CrawlFolder,
  record: PageRecord,
  comparison: Comparison,
): Promise<string> => (await storedCompared(folder, record, comparison)).text;
