import { expect, test } from 'vitest';
import { takeDamage } from '../../libs/storage/index.ts';
import { compactFolder, latestTexts, version, writeTurn } from '../support/rounds.ts';
import { crawlInStore } from '../support/stored.ts';

test('a compaction that is cut off at any write leaves all as it was or as it will be', async () => {
  const { s3, folder } = await crawlInStore();
  const retention = { versions: 1 };
  await writeTurn(folder, [version('/a', 'a1'), version('/b', 'b1')]);
  await compactFolder(folder);
  await writeTurn(folder, [version('/a', 'a2'), version('/c', 'c1')]);
  const before = new Map(s3.objects);
  const fileCounts = new Set();
  let cutOff = 0;
  for (let allowed = 0; allowed === cutOff; allowed++) {
    s3.objects.clear();
    for (const [key, bytes] of before) s3.objects.set(key, bytes);
    let writes = 0;
    s3.onRequest = ({ method }) => method !== 'GET' && writes++ >= allowed && [403, 'AccessDenied'];
    await compactFolder(folder.reopen(), { retention }).catch(() => cutOff++);
    s3.onRequest = () => undefined;
    const reader = folder.reopen();
    expect([await latestTexts(reader), takeDamage(reader)]).toEqual([['/a a2', '/b b1', '/c c1'], undefined]);
    await compactFolder(folder.reopen(), { retention });
    expect(await latestTexts(folder.reopen())).toEqual(['/a a2', '/b b1', '/c c1']);
    fileCounts.add(s3.objects.size);
  }
  expect(cutOff).toBeGreaterThan(5);
  expect(fileCounts.size).toBe(1);
});
