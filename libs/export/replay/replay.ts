import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { codeOf, messageOf } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { Addresses, LATEST, timeLabelOf } from './addresses.ts';
import { Archive } from './archive.ts';
import { answerArchived } from './archived-origins.ts';
import { archivedHeaders, sharingHeaders, viewerHeaders } from './policy.ts';
import { type Reply, textReply } from './reply.ts';
import { answerViewer } from './viewer.ts';

export interface ReplaySetup {
  /** The name before `.localhost`, in the letters of a host name. */
  readonly label: string;
  /** The time at which it begins, in milliseconds. By default the latest versions are shown. */
  readonly at?: number | undefined;
  onError(error: unknown): void;
}

/** One crawl for browsers, under a domain of its own on any HTTP server. */
export class Replay {
  readonly domain: string;
  private readonly archive: Archive;
  private readonly setup: ReplaySetup;

  private constructor(archive: Archive, setup: ReplaySetup) {
    this.domain = `${setup.label}.localhost`;
    this.archive = archive;
    this.setup = setup;
  }

  static async open(folder: CrawlFolder, setup: ReplaySetup): Promise<Replay> {
    return new Replay(await Archive.open(folder), setup);
  }

  /** Whether the request's Host is one of this replay's. */
  takes({ headers: { host = '' } }: IncomingMessage): boolean {
    return new Addresses(host).domain === this.domain;
  }

  /** For a request that it takes. It never rejects. */
  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { status, headers, body } = await this.replyTo(request);
      response.writeHead(status, headers);
      if (typeof body === 'object' && !Buffer.isBuffer(body) && request.method !== 'HEAD')
        await pipeline(body, response);
      else response.end(request.method === 'HEAD' ? undefined : body);
    } catch (error) {
      const hasBrowserLeft = ['ERR_STREAM_PREMATURE_CLOSE', 'ECONNRESET'].includes(codeOf(error) ?? '');
      if (!hasBrowserLeft) this.setup.onError(error);
      if (response.headersSent) response.destroy();
      else
        response
          .writeHead(500, { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' })
          .end(`${messageOf(error)}\n`);
    }
  }

  private async replyTo(request: IncomingMessage): Promise<Reply> {
    const { url: path = '/', headers } = request;
    const addresses = new Addresses(headers.host ?? '');
    const dated = path.startsWith('/') ? addresses.original(`http://${headers.host}${path}`) : undefined;
    if (dated) {
      const reply = await answerArchived(this.archive, request, dated, addresses);
      const shared = sharingHeaders(addresses, headers.origin);
      return { ...reply, headers: { ...archivedHeaders(addresses), ...shared, ...reply.headers } };
    }
    const { at } = this.setup;
    const isViewer = path.startsWith('/') && headers.host?.toLowerCase() === addresses.host;
    const reply = isViewer
      ? await answerViewer(this.archive, path, at === undefined ? LATEST : timeLabelOf(at), addresses)
      : textReply(404, `This is no address of the replay. It begins at ${addresses.viewer}/\n`);
    return { ...reply, headers: { ...viewerHeaders(addresses), ...reply.headers } };
  }
}
