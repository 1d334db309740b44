/** Records as a table, which `csv`, `parquet` and `jsonl` with `--rows` or `--columns` write out. */
import { UsageError } from '../../base/index.ts';
import type { Fields, Rule } from '../../config/index.ts';
import type { PageRecord } from '../../model/index.ts';
import type { ExportJob } from '../job.ts';
import { exportedRecords } from '../records.ts';
import { type Column, ColumnNames } from './columns.ts';
import { rowsIn } from './rows.ts';
import { FieldSurvey } from './survey.ts';

export type { ColumnType, ScalarType } from './column-type.ts';
export { valueAt } from './rows.ts';

export interface Table {
  readonly columns: readonly Pick<Column, 'name' | 'type'>[];
  /** A value for each column, and null where there is none. */
  readonly rows: AsyncIterable<unknown[]>;
}

const listsIn = (fields: Fields = {}): string[] =>
  Object.entries(fields).flatMap(([name, field]) => [
    ...(field.all ? [name] : []),
    ...listsIn(field.fields).map((inner) => `${name}.${inner}`),
  ]);

function noSuchList(name: string, rules: readonly Rule[]): UsageError {
  const lists = [...new Set(rules.flatMap(({ fields }) => listsIn(fields)))];
  const fix = lists.length > 0 ? `The rules' lists are ${lists.join(', ')}.` : 'It takes a field that has "all: true".';
  return new UsageError(`--rows: no page has the field ${JSON.stringify(name)}. ${fix}`);
}

function chosenNames(given: readonly string[] = []): string[] {
  const names = given.flatMap((each) => each.split(',')).map((name) => name.trim());
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) throw new UsageError(`--columns names ${JSON.stringify(repeated)} twice.`);
  return names;
}

async function* rowsOf(job: ExportJob, path: readonly string[], columns: readonly Column[]): AsyncGenerator<unknown[]> {
  async function* withRows(): AsyncGenerator<PageRecord> {
    for await (const record of job.records()) {
      if (rowsIn(record.fields ?? {}, path).length > 0) yield record;
      else job.leaveOut('no-rows');
    }
  }
  const needs = (option: Column['needs']): boolean => columns.some((column) => column.needs === option);
  const options = { ...job.options, text: needs('text'), markdown: needs('markdown'), meta: needs('meta') };
  for await (const record of exportedRecords({ ...job, options, records: withRows, count: () => {} })) {
    for (const levels of rowsIn(record.fields ?? {}, path)) {
      job.count();
      yield columns.map((column) => column.valueIn(record, levels) ?? null);
    }
  }
}

/** Reads the records once to learn the columns. The rows read them again. */
export async function tableOf(job: ExportJob, rules: readonly Rule[]): Promise<Table> {
  const { options } = job;
  const chosen = chosenNames(options.columns);
  const path = options.rows?.split('.') ?? [];
  const survey = new FieldSurvey(rules, path);
  let hasRows = false;
  for await (const { fields = {} } of job.records()) {
    for (const levels of rowsIn(fields, path)) {
      survey.add(levels);
      hasRows = true;
    }
  }
  if (!hasRows && !survey.isListDeclared) throw noSuchList(path.join('.'), rules);
  const names = new ColumnNames(survey.fields(), path, options);
  const columns = chosen.length > 0 ? chosen.map((name) => names.named(name)) : names.usual();
  return { columns, rows: rowsOf(job, path, columns) };
}
