import { expect, test } from 'vitest';
import { IndexDiskError, IndexFile } from '../../../libs/search/tables/index.ts';
import { storedCrawl } from '../../support/stored.ts';

test('an index that has no room to grow fails with an error of its own class', async () => {
  const index = new IndexFile(await storedCrawl([]));
  await index.write((sql) => sql.value('PRAGMA weft.max_page_count = 1'));
  const writing = index.write((sql) => sql.run('INSERT INTO texts VALUES (1, zeroblob(1000000))'));
  await expect(writing).rejects.toBeInstanceOf(IndexDiskError);
  index.close();
});
