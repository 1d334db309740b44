// A stored fetch in the form that replay tools can serve. Most need no change.
import { type ByteSource, type Bytes, inMemory } from '../../base/bytes/index.ts';
import {
  type ContentCut,
  type CopiedExchange,
  decodedHead,
  digestOfChunks,
  freshenedHead,
  type HttpHead,
  headBytes,
  isGzipMember,
  readRequest,
  repackRecord,
  streamContent,
  UndecodableBody,
} from '../../storage/index.ts';
import type { IndexedResponse } from './cdxj.ts';

export interface IndexedExchange extends Pick<CopiedExchange, 'request' | 'response'> {
  readonly indexed: IndexedResponse;
}

export interface ReplayableExchange extends IndexedExchange {
  readonly head: HttpHead;
  /** The body's length, if its content codings were undone. */
  readonly decodedLength: number | undefined;
}

/** ReplayWeb.page undoes one gzip or one brotli, under exactly that label. */
async function hasReplayableCoding({ headers }: HttpHead, body: Bytes): Promise<boolean> {
  const label = headers.get('content-encoding')?.join() || 'identity';
  if (label === 'identity' || body.length === 0) return true;
  return label === (isGzipMember(await inMemory(body, 1)) ? 'gzip' : 'br');
}

/** Undefined if the coding cannot be undone. */
async function decodedBody({ message }: CopiedExchange, cut: ContentCut): Promise<ByteSource | undefined> {
  async function* chunks(): AsyncGenerator<Buffer> {
    yield* await streamContent(cut, message);
  }
  let length = 0;
  try {
    for await (const chunk of chunks()) length += chunk.length;
  } catch (error) {
    if (error instanceof UndecodableBody) return undefined;
    throw error;
  }
  return { length, chunks };
}

function indexEntryOf({ fields, message, request }: CopiedExchange): IndexedResponse {
  const { method, contentType, body } = readRequest(request);
  return {
    url: fields.get('warc-target-uri')?.[0] ?? '',
    date: fields.get('warc-date')?.[0] ?? '',
    digest: fields.get('warc-payload-digest')?.[0],
    mime: message.headers.get('content-type')?.[0]?.split(';', 1)[0]?.trim() || 'unk',
    status: message.status,
    method,
    post: method === 'POST' ? { contentType, body } : undefined,
  };
}

/** `cut` is what the page's record says of where its content ends. */
export async function replayableResponse(copied: CopiedExchange, cut: ContentCut): Promise<ReplayableExchange> {
  const { fields, message, request, response, compress } = copied;
  const indexed = indexEntryOf(copied);
  const body = (await hasReplayableCoding(message, message.body)) ? undefined : await decodedBody(copied, cut);
  if (!body) return { request, response, head: message, indexed, decodedLength: undefined };
  const head = decodedHead(message, body.length);
  const digest = await digestOfChunks(body.chunks());
  return {
    request,
    response: repackRecord(fields, digest, [headBytes(head), body], compress),
    head,
    indexed: { ...indexed, digest },
    decodedLength: body.length,
  };
}

function revisitHead({ message }: CopiedExchange, { head, decodedLength }: ReplayableExchange): HttpHead | undefined {
  // 0.1.0 stored a 304's head as it came.
  if (message.status === 304) return freshenedHead(head, message.headers);
  return decodedLength === undefined ? undefined : decodedHead(message, decodedLength);
}

/** A revisit of `original`, as that was exported. */
export function replayableRevisit(copied: CopiedExchange, original: ReplayableExchange): IndexedExchange {
  const { fields, request, response, compress } = copied;
  const { digest, status } = original.indexed;
  const head = revisitHead(copied, original);
  return {
    request,
    response: head ? repackRecord(fields, digest, [headBytes(head)], compress) : response,
    indexed: { ...indexEntryOf(copied), digest, status, mime: 'warc/revisit' },
  };
}
