/** The address guard: which IP addresses a crawl may connect to. */

import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Range = [Address, number];

const MAX_CACHED_VERDICTS = 4096;
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

/** True for all but public unicast addresses, and for text that is no address. */
export function isPrivate(address: string): boolean {
  const parsed = parseAddress(address);
  return !parsed || !isPublic(parsed);
}

/** True for `10.0.0.0/8`, `fd00::/8` and a bare address. */
export function isCidr(text: string): boolean {
  return parseRange(text) !== undefined;
}

/** Allows public addresses and those within `allowPrivate`, where an entry that is no CIDR opens nothing. */
export function createGuard(allowPrivate: readonly string[]): (address: string) => boolean {
  const ranges = allowPrivate.map(parseRange).filter((range) => range !== undefined);
  const verdicts = new Map<string, boolean>();
  return (address) => {
    let verdict = verdicts.get(address);
    if (verdict === undefined) {
      const parsed = parseAddress(address);
      verdict = parsed !== undefined && (isPublic(parsed) || ranges.some((range) => isWithin(parsed, range)));
      if (verdicts.size >= MAX_CACHED_VERDICTS) verdicts.clear();
      verdicts.set(address, verdict);
    }
    return verdict;
  };
}

function isPublic(address: Address): boolean {
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast';
  // An IPv6-only network reaches the whole IPv4 web through NAT64, so the address inside decides.
  if (address.match(NAT64)) return isPublic(new ipaddr.IPv4(address.toByteArray().slice(12)));
  return address.range() === 'unicast' && address.match(GLOBAL_UNICAST);
}

function isWithin(address: Address, [base, bits]: Range): boolean {
  return address.kind() === base.kind() && address.match(base, bits);
}

/** A mapped address comes back as its IPv4 address. Octal and short forms, which ipaddr.js takes, are refused. */
function parseAddress(text: string): Address | undefined {
  const bare = text.replace(/^\[(.*)\]$/, '$1');
  if (!isIP(bare) || !ipaddr.isValid(bare)) return undefined;
  // ipaddr.js would read the obsolete `::1.2.3.4` as mapped, which the kernel does not.
  return ipaddr.process(bare.replace(/^::(?=\d+\.)/, '::0:'));
}

function parseRange(text: string): Range | undefined {
  const [, written = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const base = parseAddress(written);
  if (!base) return undefined;
  const width = base.kind() === 'ipv4' ? 32 : 128;
  const writtenWidth = written.includes(':') ? 128 : 32;
  const bits = prefix === undefined ? width : Number(prefix) - (writtenWidth - width);
  return bits >= 0 && bits <= width ? [base, bits] : undefined;
}
