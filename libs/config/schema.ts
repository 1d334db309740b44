import * as z from 'zod';
import { FILE_OPTIONS } from './crawl.ts';
import type { OptionTable } from './option.ts';

type Schema = Record<string, unknown>;

const SELECTOR = 'A CSS selector, or a JSON path that starts with $.';

/** The definitions that may be written as text alone, and what that text is. */
const TEXT_SHORTHANDS = { field: SELECTOR, next: SELECTOR, follow: SELECTOR, enqueue: 'A URL built from fields.' };

/** Adds what a crawl file allows and zod does not show: one value for a list of one. */
function withShorthands(_: string, node: unknown): unknown {
  if (!(node instanceof Object) || !('type' in node && node.type === 'array' && 'items' in node)) return node;
  const { type, items, ...rest } = node;
  return { ...rest, anyOf: [items, { type, items }] };
}

/** The JSON Schema of a crawl file, for editors. */
export function crawlFileSchema(): Schema {
  const table: OptionTable = FILE_OPTIONS;
  const shape = Object.entries(table).map(([key, { type, help, default: value }]) => [
    key,
    type.optional().meta({ description: help, ...(value !== undefined && { default: value }) }),
  ]);
  const file = z.strictObject({ $schema: z.string().optional(), ...Object.fromEntries(shape) });
  const generated = z.toJSONSchema(file.meta({ title: 'A Weft crawl file' }), { io: 'input', target: 'draft-7' });
  const schema = JSON.parse(JSON.stringify(generated), withShorthands);
  for (const [id, description] of Object.entries(TEXT_SHORTHANDS)) {
    schema.definitions[id] = { anyOf: [{ type: 'string', description }, schema.definitions[id]] };
  }
  return schema;
}
