// One signed request to the webhook, by the Standard Webhooks scheme.
import { Webhook } from 'standardwebhooks';
import { messageOf, UsageError } from '../../base/index.ts';
import { fillVariables, parseWebhookUrl, type Settings, SOFTWARE, type Variables } from '../../config/index.ts';
import { createFetcher, type Fetcher, retryAfterMs } from '../../http/fetch/index.ts';
import { createGuard, createProxyChooser } from '../../http/index.ts';

const SECRET_VARIABLE = 'WEFT_WEBHOOK_SECRET';
/** The scheme's own form, with at least its 24 bytes. */
const SECRET = /^(whsec_)?[A-Za-z\d+/]{32,}={0,2}$/;
const TIMEOUT_MS = 15_000;
const MAX_ANSWER_BYTES = 65_536;

export interface WebhookMessage {
  /** The same for every try, so that a receiver can tell a repeat. */
  readonly id: string;
  readonly body: string;
}

export interface DeliveryFailure {
  /** A sentence for the status. It never holds the address's path, which may be a token. */
  readonly trouble: string;
  readonly retryAfterMs?: number | undefined;
}

/** Where messages go, and what signs them. */
interface WebhookTarget {
  readonly url: string;
  readonly signer: Webhook;
  readonly proxy: string | undefined;
}

function signerOf(variables: Variables): Webhook {
  const secret = variables[SECRET_VARIABLE]?.trim();
  const fix = `Make one with: export ${SECRET_VARIABLE}=whsec_$(openssl rand -base64 32)`;
  if (!secret)
    throw new UsageError(`--webhook needs a secret to sign with, and ${SECRET_VARIABLE} is not set here. ${fix}`);
  const isBase64 = SECRET.test(secret) && secret.replace('whsec_', '').length % 4 === 0;
  if (!isBase64) throw new UsageError(`${SECRET_VARIABLE} is not whsec_ and then 24 or more bytes in base64. ${fix}`);
  return new Webhook(secret);
}

/** A UserError names whatever this process lacks. */
export function targetOf(written: string, variables: Variables): WebhookTarget {
  const filled = fillVariables(written, variables, '--webhook');
  let url: string;
  try {
    url = parseWebhookUrl(filled);
  } catch (error) {
    throw new UsageError(`--webhook: ${messageOf(error)}.`);
  }
  return { url, signer: signerOf(variables), proxy: createProxyChooser([], variables)(url) };
}

export class WebhookEndpoint {
  private readonly written: string;
  private readonly variables: Variables;
  private readonly allows: (address: string) => boolean;
  private readonly fetcher: Fetcher;

  /** The operator's own webhook may be at any address. Any other passes the crawl's guard. */
  constructor(
    { webhook, allowPrivate, dns }: Settings & { readonly webhook: string },
    variables: Variables,
    isOperators: boolean,
  ) {
    this.written = webhook;
    this.variables = variables;
    this.allows = isOperators ? () => true : createGuard(allowPrivate);
    this.fetcher = createFetcher({ dns });
  }

  /** Undefined if the receiver took it. No redirect is followed. It rejects if this process lacks the secret. */
  async send({ id, body }: WebhookMessage, signal: AbortSignal): Promise<DeliveryFailure | undefined> {
    const { url, signer, proxy } = targetOf(this.written, this.variables);
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'user-agent': SOFTWARE,
      accept: '*/*',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': signer.sign(id, now, body),
    };
    const answer = await this.fetcher.fetch({
      url,
      method: 'POST',
      headers,
      body: Buffer.from(body),
      timeoutMs: TIMEOUT_MS,
      maxBodySize: MAX_ANSWER_BYTES,
      insecure: false,
      allows: this.allows,
      proxy,
      extraRootsFile: this.variables.NODE_EXTRA_CA_CERTS,
      signal,
    });
    if (answer.kind === 'failure') return { trouble: `The last try failed: ${answer.reason} (${answer.detail}).` };
    if (answer.status >= 200 && answer.status < 300) return undefined;
    return { trouble: `The last try was answered with ${answer.status}.`, retryAfterMs: retryAfterMs(answer) };
  }

  close(): Promise<void> {
    return this.fetcher.close();
  }
}
