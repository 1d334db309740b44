import { Client } from '@opensearch-project/opensearch';
import { onAbort } from '../../base/index.ts';
import { addressOf } from '../engine/link.ts';
import { type Failure, failureOf, OpenSearchError } from './errors.ts';

/** A server that is silent for this long is away. A bulk request may wait its turn for much of it. */
const SILENCE_MS = 60_000;
const CHECK_MS = 3000;

type ClientRequest = Promise<{ readonly body: unknown }> & { abort(): void };

/** The way to one OpenSearch. It shows the user and password to that server alone. */
export class OpenSearchConnection {
  /** Without credentials. */
  readonly address: string;
  private readonly client: Client;
  private readonly closing = new AbortController();

  constructor(url: string) {
    const { username, password } = new URL(url);
    this.address = addressOf(url);
    this.client = new Client({
      node: this.address,
      ...(username && { auth: { username: decodeURIComponent(username), password: decodeURIComponent(password) } }),
      requestTimeout: SILENCE_MS,
      // One more try covers a kept connection that the server has just closed. Every request can be repeated.
      maxRetries: 1,
    });
  }

  /** Fires when the connection is closed. */
  get signal(): AbortSignal {
    return this.closing.signal;
  }

  /** Gives the body of the response, or rejects with an OpenSearchError. */
  async ask<Body>(send: (client: Client) => ClientRequest): Promise<Body> {
    const request = send(this.client);
    // `abort` returns the request, whose rejection an event's listener must not hand on.
    const unhook = onAbort(this.signal, () => void request.abort());
    try {
      const { body } = await request;
      if (body instanceof Object) return body as Body;
    } catch (error) {
      throw this.errorFor(failureOf(error));
    } finally {
      unhook();
    }
    throw this.errorFor({ status: 200, error: { reason: 'its answer is no JSON' } });
  }

  errorFor(failure: Failure): OpenSearchError {
    return new OpenSearchError(this.address, failure);
  }

  /** Rejects unless an OpenSearch answers soon, and knows the user. */
  async check(): Promise<void> {
    const options = { requestTimeout: CHECK_MS, maxRetries: 0 };
    try {
      const { version } = await this.ask<{ version?: object }>((client) => client.info({}, options));
      if (!version) throw this.errorFor({ status: 200, error: { reason: 'another service answers there' } });
    } catch (error) {
      // A user who may only use Weft's indexes is not told of the cluster.
      if (!(error instanceof OpenSearchError && error.failure.status === 403)) throw error;
    }
  }

  /** Ends the requests that are under way, too. */
  async close(): Promise<void> {
    if (this.signal.aborted) return;
    this.closing.abort();
    await this.client.close();
  }
}
