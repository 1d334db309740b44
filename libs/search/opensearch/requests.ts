// Reading and writing many documents at once.
import { sleep } from '../../base/index.ts';
import type { OpenSearchConnection } from './connection.ts';
import { type ErrorCause, type Failure, OpenSearchError } from './errors.ts';

const MAX_BULK_LENGTH = 4_000_000;
const MAX_IDS = 1000;
/** After these pauses a server that still says 429 is reported as overloaded. */
const BACK_OFF_MS = [100, 400, 1600];

/** It takes effect only if the document's version is lower, or for a deletion no higher. */
export interface Write {
  readonly index: string;
  readonly id: string;
  readonly version: number;
  /** Undefined deletes it. */
  readonly document?: object;
}

/** The writes that OpenSearch will never take, each with its reason. */
export type Rejections = Map<Write, Failure>;

interface Encoded {
  readonly write: Write;
  readonly lines: string;
}

function encode(write: Write): Encoded {
  const { index: _index, id: _id, version, document } = write;
  const lines = document
    ? [{ index: { _index, _id, version, version_type: 'external' } }, document]
    : [{ delete: { _index, _id, version, version_type: 'external_gte' } }];
  return { write, lines: lines.map((line) => `${JSON.stringify(line)}\n`).join('') };
}

/** A conflict means that the same or a later version is there. */
const isSettled = ({ status, error }: Failure): boolean => !error || status === 409;

const isDocumentsFault = ({ status, error }: Failure): boolean =>
  status === 413 || (status === 400 && error?.type !== 'index_closed_exception');

/** A result for each write, in order. A request that is too large for the server is sent in halves. */
async function sendOnce(connection: OpenSearchConnection, writes: readonly Encoded[]): Promise<Failure[]> {
  const body = writes.map(({ lines }) => lines).join('');
  try {
    const { items } = await connection.ask<{ items: Record<string, Failure>[] }>((client) =>
      // The client takes text too, though its types do not say so.
      client.bulk({ body: body as never, require_alias: true, filter_path: 'items.*.status,items.*.error' }),
    );
    return items.flatMap((item) => Object.values(item));
  } catch (error) {
    if (!(error instanceof OpenSearchError)) throw error;
    const { status } = error.failure;
    if (status === 413 && writes.length > 1) {
      const half = Math.ceil(writes.length / 2);
      const first = await sendOnce(connection, writes.slice(0, half));
      return [...first, ...(await sendOnce(connection, writes.slice(half)))];
    }
    if (status !== 413 && status !== 429) throw error;
    return writes.map(() => ({ status, error: error.failure.error ?? { reason: `HTTP ${status}` } }));
  }
}

async function sendPatiently(
  connection: OpenSearchConnection,
  writes: readonly Encoded[],
  rejections: Rejections,
): Promise<void> {
  let pending = writes;
  for (let tries = 0; ; tries++) {
    const results = await sendOnce(connection, pending);
    const failed: { encoded: Encoded; failure: Failure }[] = [];
    for (const [at, failure] of results.entries()) {
      const encoded = pending[at] as Encoded;
      if (isDocumentsFault(failure)) rejections.set(encoded.write, failure);
      else if (!isSettled(failure)) failed.push({ encoded, failure });
    }
    if (!failed[0]) return;
    const error = connection.errorFor(failed[0].failure);
    const pauseMs = BACK_OFF_MS[tries];
    if (!error.isAway || pauseMs === undefined) throw error;
    await sleep(pauseMs * (0.5 + Math.random()), connection.signal);
    pending = failed.map(({ encoded }) => encoded);
  }
}

/** Resolves when every write is durable, outdated, or rejected for what it holds. Only those that failed are repeated. */
export async function writeAll(connection: OpenSearchConnection, writes: readonly Write[]): Promise<Rejections> {
  const rejections: Rejections = new Map();
  let request: Encoded[] = [];
  let length = 0;
  for (const [at, write] of writes.entries()) {
    const encoded = encode(write);
    request.push(encoded);
    length += encoded.lines.length;
    if (length < MAX_BULK_LENGTH && at < writes.length - 1) continue;
    await sendPatiently(connection, request, rejections);
    request = [];
    length = 0;
  }
  return rejections;
}

export interface Found<Source> {
  readonly _id: string;
  readonly _version: number;
  readonly _seq_no: number;
  readonly _primary_term: number;
  readonly _source: Source;
}

/** The documents that exist, by id, as they are now and not as of the last refresh. `fields` are those to load. */
export async function readAll<Source>(
  connection: OpenSearchConnection,
  index: string,
  ids: readonly string[],
  fields: string[] | boolean,
): Promise<Map<string, Found<Source>>> {
  const documents = new Map<string, Found<Source>>();
  for (let from = 0; from < ids.length; from += MAX_IDS) {
    const body = { ids: ids.slice(from, from + MAX_IDS) };
    const { docs } = await connection.ask<{ docs: (Found<Source> & { found?: boolean; error?: ErrorCause })[] }>(
      (client) => client.mget({ index, body, _source: fields }),
    );
    for (const document of docs) {
      // A shard that cannot answer must not pass for one that lacks the document.
      if (document.error) throw connection.errorFor({ status: 503, error: document.error });
      if (document.found) documents.set(document._id, document);
    }
  }
  return documents;
}
