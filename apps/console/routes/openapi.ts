import * as z from 'zod';
import { VERSION } from '../../../libs/config/index.ts';
import { namedSchemas, problem } from '../schemas.ts';
import type { ApiRoute } from './route.ts';

const refTo = (id: string): string => `#/components/schemas/${id}`;

/** Every object is described as input, which leaves room for the fields that later versions add. */
const SETTINGS = { io: 'input', unrepresentable: 'any' } as const;

function schemaOf(type: z.ZodType): z.core.JSONSchema.BaseSchema {
  const id = namedSchemas.get(type)?.id;
  if (id) return { $ref: refTo(id) };
  if (type instanceof z.ZodArray) return { type: 'array', items: schemaOf(type.element as z.ZodType) };
  const { $schema, ...schema } = z.toJSONSchema(type, SETTINGS);
  return schema;
}

const json = (type: z.ZodType): object => ({ 'application/json': { schema: schemaOf(type) } });

function operationOf(tag: string, { id, method, path, summary, input, output, status }: ApiRoute): object {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const { properties = {}, required = [] } = input && method === 'get' ? schemaOf(input) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    required: required.includes(name),
    schema,
  }));
  return {
    operationId: id,
    tags: [tag],
    summary,
    parameters: [...inPath, ...inQuery],
    ...(input && method !== 'get' && { requestBody: { content: json(input) } }),
    ...(tag === 'tickets' && { security: [] }),
    responses: {
      [status ?? 200]: { description: summary, content: output ? json(output) : { 'application/octet-stream': {} } },
      default: { description: 'The request was refused, or Redis is away.', content: json(problem) },
    },
  };
}

export function openApi(groups: Readonly<Record<string, readonly ApiRoute[]>>): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [tag, routes] of Object.entries(groups)) {
    for (const route of routes) {
      const path = `/api${route.path.replace(/:(\w+)/g, '{$1}')}`;
      paths[path] = { ...paths[path], [route.method]: operationOf(tag, route) };
    }
  }
  const { schemas } = z.toJSONSchema(namedSchemas, { ...SETTINGS, uri: refTo });
  return {
    openapi: '3.1.0',
    info: { title: 'Weft', version: VERSION, description: 'Start, watch, steer and explore crawls.' },
    paths,
    security: [{}, { token: [] }],
    components: {
      schemas: Object.fromEntries(Object.entries(schemas).map(([id, { $schema, $id, ...schema }]) => [id, schema])),
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
