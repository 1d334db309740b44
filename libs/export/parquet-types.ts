// How each type of column is stored in Parquet.
import type { SchemaElement } from 'hyparquet-writer';
import { type ColumnType, type ScalarType, type Table, valueAt } from './table/index.ts';

/** A value does not fit its column. Only a page that came after the columns were settled can cause it. */
export class TypeMismatch extends Error {}

interface Storage {
  readonly element: Omit<SchemaElement, 'name'>;
  /** Undefined where the value does not fit. */
  convert(value: unknown): unknown;
}

const DAY_MS = 86_400_000;

function millisOf(iso: unknown): bigint | undefined {
  const millis = typeof iso === 'string' ? Date.parse(iso) : Number.NaN;
  return Number.isNaN(millis) ? undefined : BigInt(millis);
}

const timestamp = (isAdjustedToUTC: boolean): Storage['element'] => ({
  type: 'INT64',
  logical_type: { type: 'TIMESTAMP', isAdjustedToUTC, unit: 'MILLIS' },
});

const storages: Readonly<Record<ScalarType, Storage>> = {
  text: {
    element: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
    convert: (value) => (typeof value === 'string' ? value : JSON.stringify(value)),
  },
  json: { element: { type: 'BYTE_ARRAY', converted_type: 'JSON' }, convert: (value) => value },
  integer: {
    element: { type: 'INT64' },
    convert: (value) => (Number.isSafeInteger(value) ? BigInt(Number(value)) : undefined),
  },
  number: { element: { type: 'DOUBLE' }, convert: (value) => (typeof value === 'number' ? value : undefined) },
  boolean: { element: { type: 'BOOLEAN' }, convert: (value) => (typeof value === 'boolean' ? value : undefined) },
  date: {
    element: { type: 'INT32', converted_type: 'DATE' },
    convert: (value) => (/^\d{4}-\d\d-\d\d$/.test(String(value)) ? Date.parse(String(value)) / DAY_MS : undefined),
  },
  localTime: {
    element: timestamp(false),
    convert: (value) => (String(value).includes('T') ? millisOf(`${value}Z`) : undefined),
  },
  timestamp: {
    element: timestamp(true),
    convert: (value) => (String(value).endsWith('Z') ? millisOf(value) : undefined),
  },
};

/** A column's elements, depth first. One that holds only nulls is text. */
function elementsOf(name: string, type: ColumnType = 'text'): SchemaElement[] {
  const optional = { name, repetition_type: 'OPTIONAL' } as const;
  if (typeof type === 'string') return [{ ...optional, ...storages[type].element }];
  if ('listOf' in type) {
    return [
      { ...optional, converted_type: 'LIST', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      ...elementsOf('element', type.listOf),
    ];
  }
  const members = [...type.members].flatMap(([member, memberType]) => elementsOf(member, memberType));
  return [{ ...optional, num_children: type.members.size }, ...members];
}

export const schemaOf = (columns: Table['columns']): SchemaElement[] => [
  { name: 'root', num_children: columns.length },
  ...columns.flatMap(({ name, type }) => elementsOf(name, type)),
];

function converted(value: unknown, type: NonNullable<ColumnType>): unknown {
  if (typeof type === 'string') return storages[type].convert(value);
  if ('listOf' in type) return Array.isArray(value) ? value.map((each) => storedValue(each, type.listOf)) : undefined;
  if (!(value instanceof Object) || Object.keys(value).some((name) => !type.members.has(name))) return undefined;
  return Object.fromEntries(
    [...type.members].map(([name, member]) => [name, storedValue(valueAt(value, name), member)]),
  );
}

/** A value as the writer takes it for a column of this type. */
export function storedValue(value: unknown, type: ColumnType = 'text'): unknown {
  if (value === null || value === undefined) return null;
  const stored = converted(value, type);
  if (stored === undefined) throw new TypeMismatch();
  return stored;
}
