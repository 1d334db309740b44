/** What this machine knows of names without asking a server. Node's c-ares queries ignore the hosts file and search domains. */

import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

export interface LocalNames {
  readonly hosts: ReadonlyMap<string, readonly string[]>;
  readonly searchDomains: readonly string[];
  /** A name with fewer dots is looked for in the search domains first. */
  readonly ndots: number;
}

export function readLocalNames(hostsFile = '/etc/hosts', resolverFile = '/etc/resolv.conf'): LocalNames {
  const hosts = new Map<string, string[]>();
  for (const [address = '', ...names] of rowsOf(hostsFile)) {
    if (!isIP(address)) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  const settings = rowsOf(resolverFile);
  const search = settings.findLast(([key]) => key === 'search' || key === 'domain') ?? [];
  const options = settings.filter(([key]) => key === 'options').flat();
  const ndots = options.findLast((option) => /^ndots:\d+$/.test(option))?.slice('ndots:'.length) ?? 1;
  return { hosts, searchDomains: search.slice(1).filter((domain) => domain !== '.'), ndots: Number(ndots) };
}

function rowsOf(file: string): string[][] {
  try {
    const lines = readFileSync(file, 'utf8').toLowerCase().split('\n');
    return lines.map((line) =>
      line
        .replace(/[#;].*/, '')
        .trim()
        .split(/\s+/),
    );
  } catch {
    return [];
  }
}
