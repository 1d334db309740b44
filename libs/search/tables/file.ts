import { rmSync } from 'node:fs';
import { codeOf, UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { formatOf, SqliteFile } from '../../storage/sqlite/index.ts';
import { explainIndexError } from './errors.ts';
import { INDEX_FORMAT, SCHEMA } from './schema.ts';

/** A crawl's `index.sqlite`. */
export class IndexFile extends SqliteFile {
  constructor(folder: CrawlFolder) {
    super(folder, {
      file: 'index.sqlite',
      format: INDEX_FORMAT,
      schema: SCHEMA,
      explain: (error, path) => explainIndexError(error, path, folder.name),
      refuseFormat: (format, path) =>
        new UserError(
          `${path} has index format ${format}, and this Weft knows ${INDEX_FORMAT}. ` +
            `Upgrade Weft, or replace the index with: weft reindex ${folder.name}`,
        ),
    });
  }

  /** Empties a sound file in one transaction, which readers survive. Any other file is replaced. */
  async reset(): Promise<void> {
    const emptied = await this.locked((connection) => {
      if (formatOf(connection) !== INDEX_FORMAT || connection.value('PRAGMA weft.quick_check(1)') !== 'ok')
        return false;
      const all = `SELECT type, name FROM weft.sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
        ORDER BY rootpage`;
      for (const { type, name } of connection.rows<{ type: string; name: string }>(all)) {
        connection.exec(`DROP ${type} IF EXISTS weft."${name.replaceAll('"', '""')}"`);
      }
      connection.exec(SCHEMA);
      return true;
    }).catch(() => false);
    if (emptied) return;
    this.close();
    try {
      for (const suffix of ['', '-wal', '-shm']) rmSync(this.path + suffix, { force: true });
    } catch (error) {
      throw new UserError(`Cannot replace ${this.path} (${codeOf(error)}). Check who may write to that folder.`);
    }
    await this.write(() => {});
  }
}
