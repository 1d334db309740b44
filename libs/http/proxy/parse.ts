import { unescape as percentDecode } from 'node:querystring';
import { UsageError } from '../../base/index.ts';

export const DEFAULT_PROXY_PORTS: ReadonlyMap<string, number> = new Map(
  Object.entries({ 'http:': 80, 'https:': 443, 'socks5:': 1080, 'socks5h:': 1080 }),
);
const MAX_SOCKS_CREDENTIAL = 255;

/** The proxy as `SCHEME://[USER:PASSWORD@]HOST:PORT`. An error never quotes the text, any of which may be a password. */
export function parseProxy(text: string): string {
  const written = /^\s*[a-z][a-z\d+.-]*:\/\//i.test(text) ? text.trim() : `http://${text.trim()}`;
  const url = URL.parse(written);
  // Only under http are host names checked and put in one spelling.
  const host = url && URL.parse(`http://${url.hostname}`)?.hostname;
  if (
    !url ||
    !host ||
    !/^[\w.:[\]-]+$/.test(host) ||
    url.port === '0' ||
    url.pathname.length > 1 ||
    /[?#]/.test(written)
  ) {
    throw new UsageError(
      'A proxy is written as http://USER:PASSWORD@HOST:PORT, with no path. Percent-encode any / ? or # in the password.',
    );
  }
  const { protocol, username, password } = url;
  const defaultPort = DEFAULT_PROXY_PORTS.get(protocol);
  if (!defaultPort) throw new UsageError('A proxy starts with http://, https://, socks5:// or socks5h://.');
  const longest = Math.max(...[username, password].map((each) => Buffer.byteLength(percentDecode(each))));
  if (protocol.startsWith('socks') && longest > MAX_SOCKS_CREDENTIAL) {
    throw new UsageError(
      `A SOCKS5 proxy's user name and password can have ${MAX_SOCKS_CREDENTIAL} bytes each at most.`,
    );
  }
  return `${protocol}//${username || password ? `${username}:${password}@` : ''}${host}:${url.port || defaultPort}`;
}
