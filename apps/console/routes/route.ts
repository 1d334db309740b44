// A route is one value, from which come its checks, its handler and its part of the OpenAPI document.
import type { Context } from 'hono';
import * as z from 'zod';
import { messageOf } from '../../../libs/base/index.ts';
import type { Crawls } from '../crawls.ts';
import type { Exports } from '../exports.ts';
import type { History } from '../history.ts';
import { type FieldProblem, HttpError, refuseIfAny } from '../http-error.ts';
import type { Freshness } from '../reader/kept-answers.ts';
import type { Questions } from '../reader/questions.ts';
import type { Reader } from '../reader/reader.ts';
import type { Replays } from '../replays.ts';
import type { Runs } from '../runs.ts';
import type { ConsoleSetup } from '../setup.ts';
import type { StorePolls } from '../store-polls.ts';

export interface ConsoleServices {
  readonly setup: ConsoleSetup;
  readonly crawls: Crawls;
  readonly runs: Runs;
  readonly history: History;
  readonly reader: Reader;
  readonly polls: StorePolls;
  readonly exports: Exports;
  readonly replays: Replays;
}

type DeepReadonly<T> = T extends object ? { readonly [Key in keyof T]: DeepReadonly<T[Key]> } : T;

export interface ApiRoute<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  readonly id: string;
  readonly method: 'get' | 'post' | 'patch' | 'delete';
  /** Under /api. */
  readonly path: string;
  readonly summary: string;
  /** The query of a GET, and else the JSON body. */
  readonly input?: Input;
  /** Missing where the answer is a file. */
  readonly output?: Output;
  readonly status?: 201;
  handle(
    asked: { readonly name: string; readonly input: z.output<Input>; readonly context: Context },
    services: ConsoleServices,
  ): Promise<DeepReadonly<z.output<Output>> | Response>;
}

/** Checks a route's handler against its schemas, and gives it the type that lets all routes share a list. */
export const route = <Input extends z.ZodObject, Output extends z.ZodType>(
  definition: ApiRoute<Input, Output>,
): ApiRoute => definition;

type QueryOf<Verb extends keyof Questions> = Parameters<Questions[Verb]>[1];
type AnswerOf<Verb extends keyof Questions> = Promise<Awaited<ReturnType<Questions[Verb]>>>;

/** A handler that hands its query to the reader. */
export const reading =
  <Verb extends keyof Questions>(verb: Verb) =>
  async (
    { name, input }: { name: string; input: QueryOf<Verb> },
    { crawls, reader }: ConsoleServices,
  ): AnswerOf<Verb> =>
    reader.ask(await crawls.folder(name), verb, input);

/** As `reading`, for a question that takes a reading of the whole crawl. */
export const readingAll =
  <Verb extends keyof Questions>(verb: Verb) =>
  async (
    { name, input }: { name: string; input: Omit<QueryOf<Verb>, keyof Freshness> },
    services: ConsoleServices,
  ): AnswerOf<Verb> => {
    const query = { ...input, ...(await services.crawls.freshness(name)) };
    return reading(verb)({ name, input: query as QueryOf<Verb> }, services);
  };

const wholeNumber = (least: number, most: number) => {
  const error = `Give a whole number from ${least} to ${most}`;
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error });
};

export const limit = (usual: number, most = 1000) => wholeNumber(1, most).default(usual);
export const paging = { limit: limit(50), offset: wholeNumber(0, 100_000).default(0) };

function queryOf({ req }: Context): unknown {
  const entries = Object.entries(req.queries()).map(([key, values]) => [key, values.length > 1 ? values : values[0]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ''));
}

/** No other site's form can send JSON, so this also guards browsers that do not say where a request is from. */
async function bodyOf({ req }: Context): Promise<unknown> {
  const text = await req.text();
  if (text === '') return {};
  if (!/^application\/json\b/i.test(req.header('content-type') ?? ''))
    throw new HttpError(415, 'The body must be JSON. Send it with "Content-Type: application/json".');
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new HttpError(400, `The body is not JSON (${messageOf(error)}).`);
  }
}

export async function handleRequest(
  definition: ApiRoute,
  context: Context,
  services: ConsoleServices,
): Promise<Response> {
  const { method, input = z.strictObject({}), status, handle } = definition;
  const { data = {}, error } = input.safeParse(method === 'get' ? queryOf(context) : await bodyOf(context), {
    error: (issue) => (issue.input === undefined ? 'This is missing' : undefined),
  });
  const problemOf = ({ path, message }: z.core.$ZodIssue): FieldProblem => ({
    field: path.join('.'),
    message: `${path.length > 0 ? `${String(path[0])}: ` : ''}${message}.`,
  });
  refuseIfAny(error?.issues.map(problemOf) ?? []);
  const result = await handle({ name: context.req.param('name') ?? '', input: data, context }, services);
  return result instanceof Response ? result : context.json(result, status);
}
