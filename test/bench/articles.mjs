// Small pages with log lines of the usual length, as a worker would store them.
import { BLANK_RECORD, fingerprint } from '../../dist/libs/model/index.js';
import { digestOf, exchangeRecords } from '../../dist/libs/storage/index.js';

const seedOf = (n) => `https://site${n % 1000}.example/`;

export const articleUrl = (n) => `${seedOf(n)}articles/${n}/a-title-of-the-usual-length`;

/** With `edition`, a later version of the same page. */
export function articleCapture(n, edition = '') {
  const seed = seedOf(n);
  const url = articleUrl(n);
  const title = `Article ${n}: a title of the usual length`;
  const body = Buffer.from(
    `<title>${title}</title><h1>${title}</h1><p>Some text${edition}, and <a href="../${n + 1}/">a link</a>.`,
  );
  const [digest, date] = [digestOf(body), new Date().toISOString()];
  const requestHead = Buffer.from(`GET ${url.slice(seed.length - 1)} HTTP/1.1\r\n\r\n`);
  const head = Buffer.from('HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n');
  const about = { url, title, seed, via: seed, anchor: 'a link', depth: 2, digest, fetchedAt: date, ms: 20 };
  const response = { status: 200, outcome: 'fetched', contentType: 'text/html', charset: 'utf-8', bytes: body.length };
  return {
    kind: 'page',
    key: String(fingerprint(url)),
    record: { ...BLANK_RECORD, ...about, ...response },
    records: exchangeRecords({ url, date, address: '192.0.2.1', requestHead, head, body, digest }, true),
  };
}
