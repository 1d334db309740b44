// A continuous crawl's files, written as its workers would write them.

import { fingerprint } from '../../libs/model/index.ts';
import { compact, removeRetired } from '../../libs/storage/compaction/index.ts';
import { ArchiveWriter, findLines, readRecords, readStoredResponse } from '../../libs/storage/index.ts';
import { at, capture } from './indexed.ts';

let writers = 0;
let clock = 0;

export const version = (path, text, record) => capture(at(path), text, { contentType: 'text/plain', ...record });
export const visit = (path) => version(path, 'a revisit', { kind: 'visit' });

/** One lease, by a writer that then leaves. A later call has a later lease. */
export async function writeTurn(folder, captures, { lease, leasedAt = Date.now() * 1000 + ++clock } = {}) {
  const id = `w${String(++writers).padStart(4, '0')}`;
  const writer = new ArchiveWriter(folder, { writer: id, compress: true, software: 'test' });
  await writer.write(captures, { lease: lease ?? `${id}.1`, leasedAt });
  await writer.close();
}

/** Compacts, and removes the replaced files unless `keepsRetired`. */
export async function compactFolder(folder, { unsettled = [], live = [], retention, keepsRetired, ...rest } = {}) {
  const report = await compact(folder, {
    software: 'test',
    askUnsettled: async () => unsettled,
    askWriters: async () => live,
    askRetention: retention && (async () => retention),
    isThorough: true,
    ...rest,
  });
  if (!keepsRetired) await removeRetired(folder);
  return report;
}

export const textOf = async (folder, line) => String((await readStoredResponse(folder, line))?.content);

/** Each URL's path and text, as an export has them. */
export async function latestTexts(folder) {
  const texts = [];
  for await (const line of readRecords(folder))
    texts.push(`${new URL(line.url).pathname} ${await textOf(folder, line)}`);
  return texts.sort();
}

export async function versionTexts(folder, path) {
  return Promise.all((await findLines(folder, fingerprint(at(path)))).map((line) => textOf(folder, line)));
}
