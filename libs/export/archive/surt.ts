// The key under which pywb looks a URL up: the default form of the Internet Archive's `surt` package.
// It works on bytes, which are held here as the characters of a latin1 string.

const SESSIONS_IN_QUERY = [
  /jsessionid=[\da-z]{32}(?:&|$)/gi,
  /phpsessid=[\da-z]{32}(?:&|$)/gi,
  /sid=[\da-z]{32}(?:&|$)/gi,
  /aspsessionid[a-z]{8}=[a-z]{24}(?:&|$)/gi,
  /cfid=[^&]+&cftoken=[^&]+(?:&|$)/gi,
];
const SESSION_IN_PATH = /(?<=\/)\((?:(?:[a-z]\([\da-z]{24}\))+|[\da-z]{24})\)\/(?=[^?]+\.aspx)/i;

/** Undoes escapes until none is left, so that `%2541` is `A`. */
function unescapeFully(text: string): string {
  const bytes: string[] = [];
  for (const byte of Buffer.from(text).toString('latin1')) {
    bytes.push(byte);
    while (bytes.at(-3) === '%' && /^[\da-f]{2}$/i.test(bytes.slice(-2).join(''))) {
      bytes.push(String.fromCharCode(Number.parseInt(bytes.splice(-3).join('').slice(1), 16)));
    }
  }
  return bytes.join('');
}

const escapeOnce = (bytes: string): string =>
  bytes.replace(/[^!-~]|[#%]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);

function pathKey(path: string): string {
  const kept: string[] = [];
  for (const segment of unescapeFully(path).split('/').slice(1)) {
    if (segment === '..' && kept.length > 0) kept.pop();
    else if (segment !== '.') kept.push(segment);
  }
  return escapeOnce(`/${kept.filter(Boolean).join('/')}`)
    .toLowerCase()
    .replace(SESSION_IN_PATH, '');
}

/** By name first, so that `a=1` comes before `a-b=1`. No escaped query holds a NUL. */
const sortForm = (parameter: string): string => parameter.replace('=', '\0');

function queryKey(query: string): string {
  const escaped = escapeOnce(unescapeFully(query));
  const parameters = SESSIONS_IN_QUERY.reduce((rest, session) => rest.replace(session, ''), escaped).toLowerCase();
  return parameters.split('&').map(sortForm).sort().join('&').replaceAll('\0', '=');
}

/** `https://www.Example.com/Docs/?y&x` gives `com,example)/docs?x&y`. `moreQuery` is appended to the URL's own. */
export function surtOf(url: string, moreQuery = ''): string {
  const { hostname, port, pathname, search } = new URL(url);
  const host = hostname.replace(/^www\d*\.|[[\]]|\.+$/g, '');
  const query = queryKey([search.slice(1), moreQuery].filter(Boolean).join('&'));
  return `${host.split('.').reverse().join(',')}${port && `:${port}`})${pathKey(pathname)}${query && `?${query}`}`;
}
