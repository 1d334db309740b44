import type { RecordWithTtl } from 'node:dns';
import { lookup, Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import { codeOf } from '../../base/index.ts';
import { type LocalNames, readLocalNames } from './local-names.ts';
import { describeError, FetchError } from './messages.ts';

/** No addresses means that the name does not exist. */
interface DnsRecords {
  readonly addresses: readonly string[];
  readonly ttlMs: number;
}

interface Answer {
  readonly v4: RecordWithTtl[];
  readonly v6: RecordWithTtl[];
}

const MAX_NAMES = 20_000;
const MIN_TTL_MS = 1000;
const DEFAULT_TTL_MS = 30_000;
const MAX_TTL_MS = 3_600_000;
/** How long an IPv4 answer waits for the IPv6 one, which some servers never give. */
const GRACE_MS = 50;
const NO_RECORDS: DnsRecords = { addresses: [], ttlMs: DEFAULT_TTL_MS };
const ABSENT_CODES = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME']);

/** Looks names up through c-ares, so that a slow one takes no thread from other names or from file writes. */
export class DnsResolver {
  private readonly channel = new Resolver({ timeout: 2000, tries: 2 });
  private readonly patientChannels = new Set<Resolver>();
  private readonly cache = new LRUCache<string, DnsRecords>({ max: MAX_NAMES });
  private readonly inFlight = new Map<string, Promise<DnsRecords>>();
  private readonly local: LocalNames;
  private readonly usesSystem: boolean;
  private closed = false;

  constructor(servers: readonly string[], local: LocalNames = readLocalNames()) {
    this.local = local;
    this.usesSystem = servers.length === 0;
    if (!this.usesSystem) this.channel.setServers(servers);
  }

  /** At least one address, in the order to try them, or a FetchError. */
  async resolve(host: string): Promise<readonly string[]> {
    if (isIP(host)) return [host];
    const name = host.replace(/\.$/, '');
    const listed = this.local.hosts.get(name);
    if (listed) return listed;
    if (name === 'localhost' || name.endsWith('.localhost')) return ['127.0.0.1', '::1'];
    const { addresses } = this.cache.get(host) ?? (await this.lookUp(host));
    if (addresses.length === 0) throw new FetchError('no-such-host', `${host} does not exist`);
    return addresses;
  }

  close(): void {
    this.closed = true;
    for (const channel of [this.channel, ...this.patientChannels]) channel.cancel();
  }

  /** Requests for one name share a look-up. */
  private lookUp(host: string): Promise<DnsRecords> {
    const shared = this.inFlight.get(host);
    if (shared) return shared;
    const pending = this.search(host)
      .then((found) => {
        this.cache.set(host, found, { ttl: Math.min(Math.max(found.ttlMs, MIN_TTL_MS), MAX_TTL_MS) });
        return found;
      })
      .finally(() => this.inFlight.delete(host));
    this.inFlight.set(host, pending);
    return pending;
  }

  private async search(host: string): Promise<DnsRecords> {
    const isSingleLabel = !host.includes('.');
    const qualified = host.endsWith('.') ? [] : this.local.searchDomains.map((domain) => `${host}.${domain}`);
    const dots = host.split('.').length - 1;
    let failure: FetchError | undefined;
    for (const name of dots < this.local.ndots ? [...qualified, host] : [host, ...qualified]) {
      if (this.closed) break;
      try {
        const found = await this.query(name);
        if (found.addresses.length > 0) return found;
      } catch (error) {
        if (name !== host && !isSingleLabel) continue;
        failure = new FetchError('dns-error', `cannot look up ${host} (${describeError(error)})`);
        if (!isSingleLabel) break;
      }
    }
    const isLocal = isSingleLabel || host.endsWith('.local');
    const found = isLocal && this.usesSystem && !this.closed ? await askSystem(host) : NO_RECORDS;
    if (failure && found.addresses.length === 0) throw failure;
    return found;
  }

  private async query(name: string): Promise<DnsRecords> {
    const { v4, v6 } = await queryBothFamilies(this.channel, name).catch((error: unknown) => {
      if (codeOf(error) !== 'ETIMEOUT' || this.closed) throw error;
      return this.queryPatiently(name);
    });
    // The second address is of the other family, in case this machine has only that one.
    const records = [...v4.slice(0, 1), ...v6.slice(0, 1), ...v4.slice(1), ...v6.slice(1)];
    if (records.length === 0) return NO_RECORDS;
    return {
      addresses: records.map(({ address }) => address),
      ttlMs: Math.min(...records.map(({ ttl }) => ttl)) * 1000,
    };
  }

  /** After a server's quick answers c-ares cuts its timeouts to as little as 250 ms, so a slow name needs a new channel. */
  private async queryPatiently(name: string): Promise<Answer> {
    const channel = new Resolver({ timeout: 5000, tries: 2 });
    channel.setServers(this.channel.getServers());
    this.patientChannels.add(channel);
    try {
      return await queryBothFamilies(channel, name);
    } finally {
      this.patientChannels.delete(channel);
      channel.cancel();
    }
  }
}

/** Waits in full for the IPv6 answer only when the name exists and has no IPv4 address. */
async function queryBothFamilies(channel: Resolver, name: string): Promise<Answer> {
  const v6Query = channel.resolve6(name, { ttl: true }).catch(noneIfAbsent);
  const v6OrNone = v6Query.catch(() => []);
  const v6IfPrompt = async (): Promise<RecordWithTtl[]> => (await resultWithin(GRACE_MS, v6OrNone)) ?? [];
  try {
    const v4 = await channel.resolve4(name, { ttl: true });
    return { v4, v6: await v6IfPrompt() };
  } catch (error) {
    if (codeOf(error) === 'ENODATA') return { v4: [], v6: await v6Query };
    const v6 = await v6IfPrompt();
    return { v4: v6.length > 0 ? [] : noneIfAbsent(error), v6 };
  }
}

function noneIfAbsent(error: unknown): never[] {
  if (ABSENT_CODES.has(codeOf(error) ?? '')) return [];
  throw error;
}

/** The promise's result, or undefined if it takes longer than `ms`. The promise must not reject. */
export function resultWithin<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, undefined);
    promise.then(resolve).finally(() => clearTimeout(timer));
  });
}

/** For names that only the system's resolver may know, as through mDNS. */
async function askSystem(host: string): Promise<DnsRecords> {
  const records = await lookup(host, { all: true }).catch(() => []);
  return { addresses: records.map(({ address }) => address), ttlMs: DEFAULT_TTL_MS };
}
