import type { SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { originOf } from '../../model/index.ts';
import type { Fetch } from './issuer-downloads.ts';
import type { IssuerSearch } from './issuer-search.ts';
import type { Request } from './messages.ts';
import { createContext, MissingIssuerError } from './tls.ts';

const MAX_ORIGINS = 500;

/** Connects to servers that leave out their intermediate certificates, as browsers do. */
export class ChainCompleter {
  /** For each such origin, a context that knows its issuers. It saves the handshake that would fail. */
  private readonly contexts = new LRUCache<string, SecureContext>({ max: MAX_ORIGINS });
  private readonly fetch: Fetch;
  private search: Promise<IssuerSearch> | undefined;

  constructor(fetch: Fetch) {
    this.fetch = fetch;
  }

  /** Calls `open`, and again if issuers were missing and have been found. OpenSSL alone judges the whole chain. */
  async connect<T>(request: Request, signal: AbortSignal, open: (context?: SecureContext) => Promise<T>): Promise<T> {
    const origin = originOf(request.url);
    const known = request.insecure ? undefined : this.contexts.get(origin);
    try {
      return await open(known);
    } catch (error) {
      // The server may have a new certificate, from another authority.
      this.contexts.delete(origin);
      if (!(error instanceof MissingIssuerError)) throw error;
      this.search ??= this.loadSearch(request);
      const issuers = await (await this.search).pathToRoot(error.certificates, request);
      signal.throwIfAborted();
      if (!issuers) throw error;
      const context = createContext(false, issuers.map(String));
      this.contexts.set(origin, context);
      return open(context);
    }
  }

  private async loadSearch({ extraRootsFile }: Request): Promise<IssuerSearch> {
    const { IssuerSearch, readTrusted } = await import('./issuer-search.ts');
    return new IssuerSearch(await readTrusted(extraRootsFile), this.fetch);
  }
}
