import type { FieldValues } from '../../extensions/rules/index.ts';

/** What a row's fields come from: the page's fields, and then each item on the way down to the row's own. */
export type Levels = readonly FieldValues[];

const isItem = (value: unknown): value is FieldValues => value instanceof Object && !Array.isArray(value);

/** An own key only, since a field may be named `constructor`. */
export const valueAt = (holder: unknown, key: string): unknown =>
  holder instanceof Object && Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined;

/**
 * A row for each item at the end of `path`, which is the page itself where that is empty. A value that is no item
 * becomes one with a single field, named after its list.
 */
export function rowsIn(values: FieldValues, path: readonly string[]): Levels[] {
  const [name, ...rest] = path;
  if (name === undefined) return [[values]];
  const items = [valueAt(values, name) ?? []].flat();
  return items
    .flatMap((item) =>
      isItem(item) || rest.length > 0 ? rowsIn(isItem(item) ? item : {}, rest) : [[{ [name]: item }]],
    )
    .map((inner) => [values, ...inner]);
}
