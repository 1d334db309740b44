// Brings the tables up to the logs. The offsets change in one transaction with the lines, so any process may do it, and
// be killed at any instant.
import { type CrawlFolder, type LineFilter, LogView, type UnsettledLeases } from '../../storage/index.ts';
import type { Sql, SqliteFile } from '../../storage/sqlite/index.ts';
import { numberChanges } from './changes.ts';
import { takeLine } from './lines.ts';

/** A batch is one transaction. */
const FOLLOWED: LineFilter = { kinds: ['page', 'sitemap', 'visit', 'refusal'], batchLines: 1000 };

function offsetsIn(sql: Sql): Map<string, number> {
  return new Map(JSON.parse(sql.value('SELECT json_group_array(json_array(file, offset)) FROM logs') ?? '[]'));
}

/** What a compaction kept has been read again from its new file by now. The rest is forgotten here too. */
function forgetLogs(sql: Sql, files: readonly string[]): void {
  for (const file of files) {
    sql.run('DELETE FROM lines WHERE file = ?', file);
    sql.run('DELETE FROM logs WHERE file = ?', file);
  }
}

/** Takes in every line that was committed before the call. */
export async function followLogs(
  file: SqliteFile,
  folder: CrawlFolder,
  askUnsettled: UnsettledLeases,
  signal?: AbortSignal,
): Promise<void> {
  // Read before the logs are listed, so that a log which another follower has since met does not pass for removed.
  const offsets = file.read(offsetsIn, () => new Map<string, number>());
  const view = await LogView.of(folder, askUnsettled, { history: true });
  for await (const batch of view.read(FOLLOWED, await view.spansPast(offsets))) {
    if (signal?.aborted) return;
    await file.write((sql) => {
      for (const placed of batch.lines) takeLine(sql, placed);
      const query = 'INSERT INTO logs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET offset = max(offset, ?2)';
      sql.run(query, batch.file, batch.resumeAt);
    });
  }
  const present = new Set(view.logs.map((log) => log.file));
  await file.write((sql) => {
    numberChanges(sql, Date.now());
    forgetLogs(
      sql,
      [...offsets.keys()].filter((log) => !present.has(log)),
    );
  });
}
