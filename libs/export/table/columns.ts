// Which columns a table has, and what they are called.
import { UsageError } from '../../base/index.ts';
import { nearest } from '../../config/index.ts';
import type { ExportOptions } from '../job.ts';
import { type ExportedRecord, TEXT_KEYS } from '../records.ts';
import type { ColumnType } from './column-type.ts';
import { type Levels, valueAt } from './rows.ts';
import type { SurveyedField } from './survey.ts';

/** The options that add keys to a record. */
type ContentOption = 'text' | 'markdown' | 'meta';

export interface Column {
  readonly name: string;
  readonly type: ColumnType;
  readonly needs?: ContentOption | undefined;
  valueIn(record: ExportedRecord, levels: Levels): unknown;
}

/** The record's keys that every table of pages has, in their order. */
// biome-ignore format: a list reads better than a column
const USUAL_KEYS: Readonly<Record<string, ColumnType>> = {
  url: 'text', status: 'integer', outcome: 'text', reason: 'text', title: 'text', depth: 'integer', seed: 'text',
  via: 'text', anchor: 'text', contentType: 'text', charset: 'text', bytes: 'integer', truncated: 'boolean',
  digest: 'text', fetchedAt: 'timestamp', ms: 'integer', location: 'text', detail: 'text',
  'warc.file': 'text', 'warc.offset': 'integer', 'warc.length': 'integer',
};

/** Those that are columns only on request. */
// biome-ignore format: a list reads better than a column
const FURTHER_KEYS: Readonly<Record<string, ColumnType>> = {
  lang: 'text', description: 'text', text: 'text', markdown: 'text', unreadable: 'text', readAs: 'text',
  contentDigest: 'text', declaredCharset: 'text', noindex: 'boolean', nofollow: 'boolean', linksCut: 'boolean',
  asset: 'boolean', external: 'boolean', original: 'json', 'post.contentType': 'text', 'post.body': 'text',
  canonical: 'text', fields: 'json', unreadValues: 'json',
  meta: 'json', 'meta.author': 'text', 'meta.published': 'text', 'meta.modified': 'text', 'meta.canonical': 'text',
  'meta.alternates': 'json', 'meta.openGraph': 'json', 'meta.jsonLd': 'json', 'meta.microdata': 'json', 'meta.ai': 'json',
};

const KEY_TYPES = new Map(Object.entries({ ...USUAL_KEYS, ...FURTHER_KEYS }));

const KEYS_OF_OPTIONS: readonly (readonly [ContentOption, readonly string[]])[] = [
  ['text', TEXT_KEYS],
  ['markdown', ['markdown']],
  ['meta', ['meta']],
];

const PAGE = 'page.';
const FIELDS = 'fields.';

function keyColumn(key: string, name = key): Column {
  const path = key.split('.');
  return {
    name,
    type: KEY_TYPES.get(key),
    needs: KEYS_OF_OPTIONS.find(([, keys]) => keys.includes(path[0] ?? ''))?.[0],
    valueIn: (record) => path.reduce(valueAt, record),
  };
}

const fieldColumn = ({ name: key, level, type }: SurveyedField, name: string): Column => ({
  name,
  type,
  valueIn: (_, levels) => valueAt(levels[level], key),
});

/** Names a table's columns. A short name goes to one column, and each has a full name too, such as `page.title`. */
export class ColumnNames {
  private readonly fields: readonly SurveyedField[];
  private readonly path: readonly string[];
  private readonly askedKeys: readonly string[];
  private readonly byName = new Map<string, Column>();
  private readonly namesOfFields = new Map<SurveyedField, string>();

  constructor(fields: readonly SurveyedField[], path: readonly string[], options: ExportOptions) {
    this.fields = fields;
    this.path = path;
    this.askedKeys = KEYS_OF_OPTIONS.flatMap(([option, keys]) => (options[option] ? keys : []));
    // In a table of pages the record's keys come first, the text's even without --text, so that a field's column has
    // one name in every export. In a table of items the fields do.
    if (path.length === 0) this.addKeys([...Object.keys(USUAL_KEYS), ...TEXT_KEYS, ...this.askedKeys]);
    for (const field of fields) this.addField(field);
    this.addKeys([...KEY_TYPES.keys()]);
    this.addKeys([...KEY_TYPES.keys()], PAGE);
  }

  /** The columns of a table for which none were chosen. */
  usual(): Column[] {
    const fields = this.fields
      .filter(({ isSeen, level }) => isSeen || level > 0)
      .map((field) => fieldColumn(field, this.namesOfFields.get(field) ?? field.name));
    const taken = new Set(fields.map(({ name }) => name));
    const columnsOf = (keys: readonly string[]): Column[] =>
      keys.map((key) => keyColumn(key, taken.has(key) ? PAGE + key : key));
    const leading = this.path.length === 0 ? Object.keys(USUAL_KEYS) : ['url'];
    return [...columnsOf(leading), ...fields, ...columnsOf(this.askedKeys)];
  }

  named(name: string): Column {
    const column = this.byName.get(name);
    if (column) return column;
    const guess = nearest(name, [...this.byName.keys()]);
    const names = [...this.namesOfFields.values()].slice(0, 30);
    const known = `There are the page record's keys${names.length > 0 ? `, and the fields ${names.join(', ')}` : ''}.`;
    throw new UsageError(`There is no column ${JSON.stringify(name)}. ${guess ? `The nearest is "${guess}".` : known}`);
  }

  private addKeys(keys: readonly string[], prefix = ''): void {
    for (const key of keys)
      if (!this.byName.has(prefix + key)) this.byName.set(prefix + key, keyColumn(key, prefix + key));
  }

  private addField(field: SurveyedField): void {
    const prefix = field.level === 0 ? FIELDS : `${this.path.slice(0, field.level).join('.')}.`;
    const fullName = prefix + field.name;
    const name = this.byName.has(field.name) || field.name.startsWith(FIELDS) ? fullName : field.name;
    this.namesOfFields.set(field, name);
    for (const each of [name, fullName]) this.byName.set(each, fieldColumn(field, each));
  }
}
