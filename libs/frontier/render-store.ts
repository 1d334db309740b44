import type { Partitions } from './partitions.ts';

/** Whether a host's pages of one kind need a browser. */
export type RenderVerdict = 'browser' | 'plain' | 'unknown';

/** What a crawl's workers and renderers share. lua/render.lua has the limits. */
export class RenderStore {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  async verdict(host: string, kind: string): Promise<RenderVerdict> {
    return (await this.run<{ verdict: RenderVerdict }>('verdict', { host, kind })).verdict;
  }

  /** Records whether rendering added anything to one page of this kind. */
  async noteCheck(host: string, kind: string, isGain: boolean): Promise<void> {
    await this.run('noteCheck', { host, kind, isGain });
  }

  /** Keeps a response for the renderer that will take its page, if there is room. */
  async keepResponse(host: string, page: string, response: Buffer): Promise<void> {
    await this.run('keepResponse', { host, page, response: response.toString('base64') });
  }

  async takeResponse(host: string, page: string): Promise<Buffer | undefined> {
    const { response } = await this.run<{ response?: string }>('takeResponse', { host, page });
    return response === undefined ? undefined : Buffer.from(response, 'base64');
  }

  /** The wait before a page may ask a host that its turn does not hold. Undefined if it is over `maxWaitMs`. */
  async claimRequest(host: string, crawlDelayMs: number, maxWaitMs: number): Promise<number | undefined> {
    return (await this.run<{ waitMs?: number }>('claimRequest', { host, crawlDelayMs, maxWaitMs })).waitMs;
  }

  async holdHost(host: string, waitMs: number): Promise<void> {
    await this.run('holdHost', { host, waitMs });
  }

  private run<Reply>(operation: string, args: { readonly host: string } & Record<string, unknown>): Promise<Reply> {
    return this.partitions.ofHost(args.host).run<Reply>('render', { operation, ...args });
  }
}
