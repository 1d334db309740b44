import { type CrawlFolder, LogView, sizeOfSpans } from '../../storage/index.ts';
import { IndexFile } from '../tables/index.ts';
import { offsetsOf } from './checkpoint.ts';

/** The bytes of whole log lines that are not indexed yet. */
export async function indexLag(folder: CrawlFolder): Promise<number> {
  const index = new IndexFile(folder);
  try {
    const view = await LogView.of(folder);
    const offsets = index.read(
      (sql) => offsetsOf(sql, view.logs),
      () => new Map<string, number>(),
    );
    return sizeOfSpans(await view.spansPast(offsets));
  } finally {
    index.close();
  }
}
