import { isCidr, parseNameServer, parseProxy } from '../../http/index.ts';
import { toEndOfLine } from '../lists.ts';
import type { OptionTable } from '../option.ts';
import { listOf, parsedBy, parseHost, textThat } from '../values.ts';
import { hasVariable } from '../variables.ts';

const hosts = listOf(parsedBy(parseHost));

/** How hosts are reached. */
export const NETWORK_OPTIONS = {
  userAgent: {
    type: listOf(textThat((agent) => /^[ -~]+$/.test(agent), 'a line of plain ASCII')),
    value: 'TEXT',
    repeatable: true,
    continues: toEndOfLine,
    help: 'The User-Agent, by default weft/VERSION. Of several, a host always sees the same one.',
  },
  allowPrivate: {
    type: listOf(textThat(isCidr, 'an address range like 10.0.0.0/8')),
    value: 'CIDR',
    repeatable: true,
    help: 'Private addresses that may be fetched.',
  },
  proxy: {
    type: listOf(parsedBy((written) => (hasVariable(written) ? written : parseProxy(written)))),
    value: 'URL',
    repeatable: true,
    secret: true,
    help: 'An http://, https:// or socks5:// proxy. Of several, a host always gets the same one.',
  },
  dns: {
    type: listOf(parsedBy(parseNameServer)),
    value: 'ADDRESS',
    repeatable: true,
    help: "A name server, in place of the system's.",
  },
  block: { type: hosts, value: 'HOST', repeatable: true, help: "Skip this host's URLs, also those that already wait." },
  insecure: { type: hosts, value: 'HOST', repeatable: true, help: "Accept this host's bad certificate." },
  ignoreRobots: {
    type: hosts,
    value: 'HOST',
    repeatable: true,
    help: 'Do not obey robots.txt or nofollow on a host of your own.',
  },
} as const satisfies OptionTable;
