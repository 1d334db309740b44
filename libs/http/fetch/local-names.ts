/** What this machine knows of names without asking a server. Node's c-ares queries ignore the hosts file and search domains. */

import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

export interface LocalNames {
  readonly hosts: ReadonlyMap<string, readonly string[]>;
  readonly searchDomains: readonly string[];
}

export function readLocalNames(hostsFile = '/etc/hosts', resolverFile = '/etc/resolv.conf'): LocalNames {
  const hosts = new Map<string, string[]>();
  for (const [address = '', ...names] of rowsOf(hostsFile)) {
    if (!isIP(address)) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  const search = rowsOf(resolverFile).findLast(([key]) => key === 'search' || key === 'domain') ?? [];
  return { hosts, searchDomains: search.slice(1).filter((domain) => domain !== '.') };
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
