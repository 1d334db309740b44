import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { UserError } from '../base/index.ts';
import type { StoredRules } from '../extensions/rules/index.ts';
import type { Chunks, ExportJob } from './job.ts';
import { schemaOf, storedValue, TypeMismatch } from './parquet-types.ts';
import { type Table, tableOf } from './table/index.ts';

/** A row group is held in memory until it is written, and ends at about this size. */
const GROUP_BYTES = 16_000_000;
/** Roughly what a value costs in memory, apart from its text. */
const VALUE_BYTES = 32;

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return VALUE_BYTES + value.length;
  if (!(value instanceof Object)) return VALUE_BYTES;
  return Object.values(value).reduce((sum: number, each) => sum + sizeOf(each), VALUE_BYTES);
}

async function* rowGroups(rows: Table['rows']): AsyncGenerator<unknown[][]> {
  const group: unknown[][] = [];
  let bytes = 0;
  for await (const row of rows) {
    group.push(row);
    bytes += sizeOf(row);
    if (bytes < GROUP_BYTES) continue;
    bytes = 0;
    yield group.splice(0);
  }
  if (group.length > 0) yield group;
}

function columnData(
  { name, type }: Table['columns'][number],
  values: readonly unknown[],
): { name: string; data: unknown[] } {
  try {
    return { name, data: values.map((value) => storedValue(value, type)) };
  } catch (error) {
    if (!(error instanceof TypeMismatch)) throw error;
    throw new UserError(`The crawl gave the column ${name} a value of a new type during the export. Export it again.`);
  }
}

/** Gives what has been written so far, and empties the buffer. The writer goes on counting the file's offsets. */
function drain(writer: ByteWriter): Buffer {
  const bytes = Buffer.from(writer.getBuffer());
  writer.index = 0;
  return bytes;
}

export async function* write(job: ExportJob, { rules }: StoredRules): Chunks {
  const { columns, rows } = await tableOf(job, rules);
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: schemaOf(columns) });
  for await (const group of rowGroups(rows)) {
    const data = columns.map((column, at) =>
      columnData(
        column,
        group.map((row) => row[at]),
      ),
    );
    await file.write({ columnData: data, rowGroupSize: group.length });
    yield drain(writer);
  }
  await file.finish();
  yield drain(writer);
}
