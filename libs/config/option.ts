// Flags, WEFT_* variables and the crawl file are three spellings of one table of options.
import type { z } from 'zod';
import { UsageError } from '../base/index.ts';
import { type Continues, splitList } from './lists.ts';
import { listOf, text, yesOrNo } from './values.ts';

export interface Option<T = unknown> {
  readonly type: z.ZodType<T>;
  /** The flag's placeholder. A switch has none. */
  readonly value?: string;
  /** As a user would write it. */
  readonly default?: string | number | boolean;
  readonly repeatable?: true;
  /** Set if an item of the list can hold spaces. */
  readonly continues?: Continues;
  /** Given in a WEFT_* variable, it is kept as a reference to that variable. */
  readonly secret?: true;
  readonly help: string;
}

export type OptionTable = Readonly<Record<string, Option>>;

/** The values of a table's options, parsed. */
export type Parsed<Table extends OptionTable> = {
  readonly [Key in keyof Table]:
    | z.output<Table[Key]['type']>
    | (Table[Key] extends { default: unknown } | { repeatable: true } ? never : undefined);
};

/** Options as the user wrote them, such as `250ms`. This is the form that is stored. */
export type Written = Readonly<Record<string, unknown>>;

/** An option that takes text and may be given several times. */
export const repeatable = (value: string, help: string) =>
  ({ type: listOf(text), value, repeatable: true, help }) as const;

/** An option that is off unless it is given. */
export const toggle = (help: string) => ({ type: yesOrNo, default: false, help }) as const;

const words = (key: string, separator: string): string => key.replace(/[A-Z]/g, `${separator}$&`);

export const flagOf = (key: string): string => `--${words(key, '-').toLowerCase()}`;
export const variableOf = (key: string): string => `WEFT_${words(key, '_').toUpperCase()}`;

function parseValue(option: Option, value: unknown, source: string): unknown {
  const result = option.type.safeParse(value);
  if (result.success) return result.data;
  throw new UsageError(`${source}: ${result.error.issues[0]?.message}.`);
}

/** A list in a variable is a JSON array, or is split at white space. */
function listIn(variable: string, value: string, { secret, continues }: Option): unknown {
  // A secret is never split: a header has spaces of its own.
  if (!/^\[\s*["'\]]/.test(value)) return secret ? value : splitList(value, continues);
  try {
    return JSON.parse(value);
  } catch {
    throw new UsageError(`${variable}: this is not a JSON array. Write it like ["one", "two"].`);
  }
}

function variableValue(variable: string, option: Option, env: NodeJS.Dict<string>): unknown {
  const value = env[variable]?.trim();
  if (!value) return undefined;
  return option.repeatable ? listIn(variable, value, option) : value;
}

/** What is stored for a secret from a variable: each item's origin, if it names one, and `${VARIABLE}` for the rest. */
function referencesTo(variable: string, value: unknown): string[] {
  const origin = (item: unknown): string => /^https?:\/\/\S+\s/i.exec(String(item))?.[0] ?? '';
  if (!Array.isArray(value)) return [`${origin(value)}\${${variable}}`];
  return value.map((item, at) => `${origin(item)}\${${variable}[${at}]}`);
}

/** What flags and variables give, checked. A flag wins, and an empty variable is unset. */
export function givenOptions(table: OptionTable, flags: Written, env: NodeJS.Dict<string>): Written {
  const given: Record<string, unknown> = {};
  for (const [key, option] of Object.entries(table)) {
    const isFromVariable = flags[key] === undefined;
    const value = flags[key] ?? variableValue(variableOf(key), option, env);
    if (value === undefined) continue;
    const parsed = parseValue(option, value, isFromVariable ? variableOf(key) : flagOf(key));
    if (option.secret && isFromVariable) {
      given[key] = referencesTo(variableOf(key), value);
      continue;
    }
    // `5` is stored as a number and `yes` as true, but `250ms` as it was written.
    const losesNothing = String(parsed) === value || typeof parsed === 'boolean';
    given[key] = losesNothing ? parsed : value;
  }
  return given;
}

export const defaultsOf = (table: OptionTable): Written =>
  Object.fromEntries(
    Object.entries(table).flatMap(([key, { default: value }]) => (value === undefined ? [] : [[key, value]])),
  );

export function parseOptions<Table extends OptionTable>(table: Table, written: Written): Parsed<Table> {
  const entries = Object.entries(table).map(([key, option]) => {
    const value = written[key] ?? option.default ?? (option.repeatable && []);
    return [key, value === undefined ? undefined : parseValue(option, value, flagOf(key))];
  });
  return Object.fromEntries(entries);
}
