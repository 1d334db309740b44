// The type of a column: what its field declares, widened until it holds every value.
import type { Field } from '../../config/index.ts';

/** `localTime` is a date and time with no zone. `json` holds anything. */
export type ScalarType = 'text' | 'integer' | 'number' | 'boolean' | 'date' | 'localTime' | 'timestamp' | 'json';

/** Undefined while only nulls were seen. */
export type ColumnType =
  ScalarType | { readonly listOf: ColumnType } | { readonly members: ReadonlyMap<string, ColumnType> } | undefined;

/** As a field of `type: date` gives them. */
const DATE_FORMS = [
  ['date', /^\d{4}-\d\d-\d\d$/],
  ['localTime', /^\d{4}-\d\d-\d\dT[\d:.]+$/],
  ['timestamp', /^\d{4}-\d\d-\d\dT[\d:.]+Z$/],
] as const;

const membersOf = (fields: Readonly<Record<string, Field>>, typeOf: (name: string, field: Field) => ColumnType) =>
  new Map(Object.entries(fields).map(([name, field]) => [name, typeOf(name, field)]));

/** The narrowest type that holds both. */
export function widened(a: ColumnType, b: ColumnType): ColumnType {
  if (a === b || a === undefined || b === undefined) return a ?? b;
  if (typeof a === 'string' && typeof b === 'string') {
    const both = [a, b];
    if (both.includes('json')) return 'json';
    return both.includes('integer') && both.includes('number') ? 'number' : 'text';
  }
  if (typeof a === 'string' || typeof b === 'string') return 'json';
  if ('listOf' in a && 'listOf' in b) return { listOf: widened(a.listOf, b.listOf) };
  if (!('members' in a && 'members' in b)) return 'json';
  const names = [...a.members.keys(), ...b.members.keys()];
  return { members: new Map(names.map((name) => [name, widened(a.members.get(name), b.members.get(name))])) };
}

/** What the rule alone says of a field's type. Only its values show whether a date has a time. */
export function declaredType(field: Field): ColumnType {
  if (field.all) return { listOf: declaredType({ ...field, all: false }) };
  if (field.fields && Object.keys(field.fields).length > 0)
    return { members: membersOf(field.fields, (_, member) => declaredType(member)) };
  return field.type === 'date' ? undefined : field.type;
}

function typeOfObject(value: object, field: Field | undefined): ColumnType {
  if (Array.isArray(value)) {
    return { listOf: value.reduce((type, each) => widened(type, typeOfValue(each, field)), undefined) };
  }
  const { fields = {} } = field ?? {};
  // Keys that no rule declares come from the site, and may be new on every page.
  const names = Object.keys(value);
  if (names.length === 0 || !names.every((name) => Object.hasOwn(fields, name))) return 'json';
  return { members: membersOf(fields, (name, member) => typeOfValue(Reflect.get(value, name), member)) };
}

export function typeOfValue(value: unknown, field: Field | undefined): ColumnType {
  if (value === null || value === undefined) return undefined;
  if (field?.type === 'json') return field.all && Array.isArray(value) ? { listOf: 'json' } : 'json';
  if (typeof value === 'object') return typeOfObject(value, field);
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'number';
  const form = field?.type === 'date' ? DATE_FORMS.find(([, pattern]) => pattern.test(String(value))) : undefined;
  return form?.[0] ?? 'text';
}
