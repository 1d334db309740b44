import { LRUCache } from 'lru-cache';
import { FetchError } from './messages.ts';
import type { TlsOptions } from './tls.ts';

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_AGE_MS = 10 * 60_000;

type Resumption = Pick<TlsOptions, 'session' | 'onSession'>;

/** The latest TLS session of each server, so that a new connection needs no full handshake. */
export class TlsSessions {
  private readonly sessions = new LRUCache<string, Buffer>({
    maxSize: MAX_BYTES,
    sizeCalculation: (session, key) => session.length + key.length,
    ttl: MAX_AGE_MS,
  });

  /** Calls `open`, and again without the session if the server chokes on it. `key` must name the host. */
  async connect<T>(key: string, open: (resumption: Resumption) => Promise<T>): Promise<T> {
    const session = this.sessions.get(key);
    const onSession = (fresh: Buffer): void => void this.sessions.set(key, fresh);
    try {
      return await open({ session, onSession });
    } catch (error) {
      if (!session || !(error instanceof FetchError) || error.reason !== 'tls-error') throw error;
      this.sessions.delete(key);
      return open({ onSession });
    }
  }
}
