// Imports next to nothing, so that options can be checked without loading the fetcher.
import { isIP, isIPv4, isIPv6 } from 'node:net';
import { UsageError } from '../base/index.ts';

/** `ADDRESS[:PORT]`, as `FetcherSettings.dns` takes it. */
export function parseNameServer(text: string): string {
  const written = text.trim();
  const [, v6, v4, port = '53'] =
    /^(?:\[(.+)\]|([^:]+))(?::(\d{1,5}))?$/.exec(isIPv6(written) ? `[${written}]` : written) ?? [];
  const address = v6 ?? v4 ?? '';
  if (!isIP(address) || address.includes('%') || Number(port) < 1 || Number(port) > 65_535) {
    throw new UsageError(
      `${JSON.stringify(text)} is not a name server. Give an IP address, as in 192.0.2.53, 192.0.2.53:5353 or [2001:db8::53]:5353.`,
    );
  }
  return `${isIPv4(address) ? address : `[${address}]`}:${Number(port)}`;
}
