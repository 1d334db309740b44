// Replays share the console's port, so they are wherever it is forwarded to, but never its host name.
import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Replay } from '../../libs/export/replay/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';

const MAX_OPEN = 32;

export class Replays {
  private readonly opened = new LRUCache<string, Replay>({ max: MAX_OPEN });
  private readonly log: Logger;

  constructor(log: Logger) {
    this.log = log;
  }

  /** A browser sends no token with a page's requests, so the replay's name is a secret in its place. */
  async open(folder: CrawlFolder): Promise<Replay> {
    const key = `${folder.id} ${folder.path}`;
    const { Replay } = await import('../../libs/export/replay/index.ts');
    const onError = (error: unknown): void => this.log.error({ err: error }, 'A replay failed to answer.');
    const replay =
      this.opened.get(key) ?? (await Replay.open(folder, { label: randomBytes(16).toString('hex'), onError }));
    if (!this.opened.has(key)) this.opened.set(key, replay);
    return this.opened.get(key) ?? replay;
  }

  /** The replay that a request is for, if it is not for the console. */
  of(request: IncomingMessage): Replay | undefined {
    return this.opened.find((replay) => replay.takes(request));
  }
}
