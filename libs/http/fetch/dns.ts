import { Resolver as Channel, lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import { codeOf, Fault } from './messages.ts';
import { type LocalNames, readLocalNames } from './local-names.ts';

/** No addresses means that the name does not exist. */
interface Found {
  readonly addresses: readonly string[];
  readonly ttlMs: number;
}

const maxNames = 20_000;
const [minTtlMs, defaultTtlMs, maxTtlMs] = [1000, 30_000, 3_600_000];
/** How long an IPv4 answer waits for the IPv6 one, which some servers never give. */
const graceMs = 50;
const absent: Found = { addresses: [], ttlMs: defaultTtlMs };
const absentCodes = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME']);

/** Looks names up through c-ares, so that a slow one takes no thread from other names or from file writes. */
export class Resolver {
  readonly #channel = new Channel({ timeout: 2000, tries: 3 });
  readonly #cache = new LRUCache<string, Found>({ max: maxNames });
  readonly #inFlight = new Map<string, Promise<Found>>();
  readonly #local: LocalNames;
  readonly #usesSystem: boolean;
  #closed = false;

  constructor(servers: readonly string[], local: LocalNames = readLocalNames()) {
    this.#local = local;
    this.#usesSystem = servers.length === 0;
    if (!this.#usesSystem) this.#channel.setServers(servers);
  }

  /** At least one address, in the order to try them, or a Fault. */
  async resolve(host: string): Promise<readonly string[]> {
    if (isIP(host)) return [host];
    const name = host.replace(/\.$/, '');
    const listed = this.#local.hosts.get(name);
    if (listed) return listed;
    if (name === 'localhost' || name.endsWith('.localhost')) return ['127.0.0.1', '::1'];
    const { addresses } = this.#cache.get(host) ?? (await (this.#inFlight.get(host) ?? this.#refresh(host)));
    if (addresses.length === 0) throw new Fault('no-such-host', `${host} does not exist`);
    return addresses;
  }

  close(): void {
    this.#closed = true;
    this.#channel.cancel();
  }

  #refresh(host: string): Promise<Found> {
    const pending = this.#search(host)
      .then((found) => {
        this.#cache.set(host, found, { ttl: Math.min(Math.max(found.ttlMs, minTtlMs), maxTtlMs) });
        return found;
      })
      .finally(() => this.#inFlight.delete(host));
    this.#inFlight.set(host, pending);
    return pending;
  }

  async #search(host: string): Promise<Found> {
    const isBare = !host.includes('.');
    const qualified = host.endsWith('.') ? [] : this.#local.searchDomains.map((domain) => `${host}.${domain}`);
    let fault: Fault | undefined;
    for (const name of isBare ? [...qualified, host] : [host, ...qualified]) {
      if (this.#closed) break;
      try {
        const found = await this.#query(name);
        if (found.addresses.length > 0) return found;
      } catch (error) {
        if (name !== host && !isBare) continue;
        fault = new Fault('dns-error', `cannot look up ${host} (${codeOf(error)})`);
        if (!isBare) break;
      }
    }
    const isLocal = isBare || host.endsWith('.local');
    const found = isLocal && this.#usesSystem && !this.#closed ? await askSystem(host) : absent;
    if (fault && found.addresses.length === 0) throw fault;
    return found;
  }

  async #query(name: string): Promise<Found> {
    const asking6 = this.#channel.resolve6(name, { ttl: true }).catch(noneIfAbsent);
    const lenient6 = asking6.catch(() => []);
    const v4 = await this.#channel.resolve4(name, { ttl: true }).catch(async (error) => {
      if (codeOf(error) === 'ENODATA') return undefined;
      return (await within(graceMs, lenient6))?.length ? undefined : noneIfAbsent(error);
    });
    const v6 = (await (v4?.length === 0 ? [] : v4?.length ? within(graceMs, lenient6) : asking6)) ?? [];
    const [first, ...others] = v4 ?? [];
    // The second try is of the other family, in case this machine has only that one.
    const records = first ? [first, ...v6.slice(0, 1), ...others, ...v6.slice(1)] : v6;
    if (records.length === 0) return absent;
    return {
      addresses: records.map(({ address }) => address),
      ttlMs: Math.min(...records.map(({ ttl }) => ttl)) * 1000,
    };
  }
}

function noneIfAbsent(error: unknown): never[] {
  if (absentCodes.has(codeOf(error))) return [];
  throw error;
}

export function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, undefined);
    promise.then(resolve).finally(() => clearTimeout(timer));
  });
}

/** For names that only the system's resolver may know, as through mDNS. */
async function askSystem(host: string): Promise<Found> {
  const records = await lookup(host, { all: true }).catch(() => []);
  return { addresses: records.map(({ address }) => address), ttlMs: defaultTtlMs };
}
