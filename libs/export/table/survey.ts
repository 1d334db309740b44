import { formatCount, UserError } from '../../base/index.ts';
import type { Field, Fields, Rule } from '../../config/index.ts';
import { compileRoute } from '../../scope/index.ts';
import { type ColumnType, declaredType, typeOfValue, widened } from './column-type.ts';
import type { Levels } from './rows.ts';

/** As many as a spreadsheet takes. */
const MAX_FIELDS = 16_384;

/** A field that can be a column. */
export interface SurveyedField {
  readonly name: string;
  /** Its place in a row's `Levels`. */
  readonly level: number;
  /** False where only a rule names it. */
  readonly isSeen: boolean;
  readonly type: ColumnType;
}

/** Where two rules name one field, the earlier counts. */
const merged = (each: readonly Fields[]): Map<string, Field> => {
  const all = new Map<string, Field>();
  for (const [name, field] of each.flatMap(Object.entries)) if (!all.has(name)) all.set(name, field);
  return all;
};

const partsOf = ({ match }: Rule): Fields =>
  Object.fromEntries(match.flatMap((pattern) => compileRoute(pattern).names).map((name) => [name, {}]));

/** A list of plain values has one field, of its own name. What JSON's items hold, only the data shows. */
function fieldsOfItems(name: string, list: Field): Fields {
  if (list.fields) return list.fields;
  const mayHoldItems = list.type ? list.type === 'json' : list.path !== undefined;
  return mayHoldItems ? {} : { [name]: { ...list, all: false } };
}

/** The fields that the rules declare at each level of a row. */
function declaredLevels(rules: readonly Rule[], path: readonly string[]): Map<string, Field>[] {
  let declared = rules.map((rule): Fields => ({ ...partsOf(rule), ...rule.fields }));
  const levels = [merged(declared)];
  for (const name of path) {
    const lists = declared.flatMap((fields) => (Object.hasOwn(fields, name) ? (fields[name] ?? []) : []));
    declared = lists.map((list) => fieldsOfItems(name, list));
    levels.push(merged(declared));
  }
  return levels;
}

/** Learns which fields the rows have, and of what types. Plug-ins and JSON give fields that no rule declares. */
export class FieldSurvey {
  private readonly path: readonly string[];
  private readonly declared: readonly ReadonlyMap<string, Field>[];
  private readonly seen: readonly Map<string, ColumnType>[];

  constructor(rules: readonly Rule[], path: readonly string[]) {
    this.path = path;
    this.declared = declaredLevels(rules, path);
    this.seen = this.declared.map(() => new Map());
  }

  /** Whether a rule declares the list that the rows are made of. */
  get isListDeclared(): boolean {
    return this.path.every((name, level) => this.declared[level]?.has(name));
  }

  add(levels: Levels): void {
    for (const [level, types] of this.seen.entries()) {
      for (const [name, value] of Object.entries(levels[level] ?? {})) {
        if (name === this.path[level]) continue;
        types.set(name, widened(types.get(name), typeOfValue(value, this.declared[level]?.get(name))));
      }
      if (types.size > MAX_FIELDS) {
        throw new UserError(
          `The rows have over ${formatCount(MAX_FIELDS)} different fields. Name the wanted ones in a rule.`,
        );
      }
    }
  }

  /** The innermost level's come first, each level's in the order in which they were met. */
  fields(): SurveyedField[] {
    const byLevel = this.seen.map((types, level) => {
      const declared = this.declared[level] ?? new Map<string, Field>();
      const names = [...new Set([...types.keys(), ...declared.keys()])].filter((name) => name !== this.path[level]);
      return names.map((name) => {
        const field = declared.get(name);
        const type = widened(types.get(name), field && declaredType(field));
        return { name, level, isSeen: types.has(name), type };
      });
    });
    return byLevel.reverse().flat();
  }
}
