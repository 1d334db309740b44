import { Readable } from 'node:stream';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { SILENCE_MS } from './errors.ts';

type Handle = NodeHttpHandler['handle'];
type HttpRequest = Parameters<Handle>[0];
type HttpResult = Awaited<ReturnType<Handle>>;

const CHUNK_BYTES = 1 << 16;
/**
 * The system takes megabytes at once, and does not tell how they drain. So an upload may be silent for as long as its
 * bytes would take at this rate, up to the longest wait.
 */
const SLOWEST_BYTES_PER_MS = 16;
const LONGEST_DRAIN_MS = 180_000;
/** A request that waits for a connection shows no progress, so there are more than callers use. */
const AGENT = { maxSockets: 256 };

function* chunksOf(body: Buffer, onProgress: (sent: number) => void): Generator<Buffer> {
  for (let from = 0; from < body.length; from += CHUNK_BYTES) {
    const chunk = body.subarray(from, from + CHUNK_BYTES);
    onProgress(from + chunk.length);
    yield chunk;
  }
}

function withProgress(request: HttpRequest, onProgress: (sent: number) => void): HttpRequest {
  const body: unknown = typeof request.body === 'string' ? Buffer.from(request.body) : request.body;
  if (!Buffer.isBuffer(body)) return request;
  return Object.assign(request.clone(), { body: Readable.from(chunksOf(body, onProgress), { highWaterMark: 1 }) });
}

/** The part of the body that was asked for. A service may answer a range with the whole object. */
function wantedPart({ headers }: HttpRequest, { response }: HttpResult): { start: number; end: number } {
  const range = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? '');
  const isWhole = response.statusCode === 200 && !response.headers['content-range'];
  return range && isWhole ? { start: Number(range[1]), end: Number(range[2]) + 1 } : { start: 0, end: Infinity };
}

/**
 * Sends each request of the SDK, and aborts one that makes no progress, however long a moving one takes. It also reads
 * the body, since the SDK retries only what fails in here.
 */
export class Transport extends NodeHttpHandler {
  constructor() {
    super({ httpAgent: AGENT, httpsAgent: AGENT });
  }

  /** `requestTimeout` is how long the store may be silent. */
  override async handle(request: HttpRequest, options: Parameters<Handle>[1] = {}): Promise<HttpResult> {
    const { requestTimeout: silenceMs = SILENCE_MS } = options;
    const stalled = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const onProgress = (sent = 0): void => {
      clearTimeout(timer);
      const drainMs = Math.min(sent / SLOWEST_BYTES_PER_MS, LONGEST_DRAIN_MS);
      timer = setTimeout(() => stalled.abort(), silenceMs + drainMs).unref();
    };
    const given = options.abortSignal instanceof AbortSignal ? [options.abortSignal] : [];
    const abortSignal = AbortSignal.any([stalled.signal, ...given]);
    onProgress();
    try {
      const result = await super.handle(withProgress(request, onProgress), { abortSignal });
      onProgress();
      const { start, end } = wantedPart(request, result);
      const parts: Buffer[] = [];
      let offset = 0;
      for await (const chunk of result.response.body as AsyncIterable<Buffer>) {
        onProgress();
        if (offset + chunk.length > start) parts.push(chunk.subarray(Math.max(0, start - offset), end - offset));
        offset += chunk.length;
        if (offset >= end) break;
      }
      result.response.body = Readable.from(parts);
      return result;
    } catch (error) {
      throw stalled.signal.aborted ? new Error('no answer') : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
