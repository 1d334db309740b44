import * as z from 'zod';
import { FILE_OPTIONS } from './crawl.ts';
import type { OptionTable } from './option.ts';

type Schema = Record<string, unknown>;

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
  schema.definitions.field = { anyOf: [{ type: 'string', description: 'A CSS selector.' }, schema.definitions.field] };
  return schema;
}
