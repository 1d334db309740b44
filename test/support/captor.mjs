/**
 * Returns a function that makes what a worker would store for a response. Tests pass the libraries' source and
 * benchmarks their build: `{ ...archive, ...parse, ...url, ...warc }`.
 */
export function captor({ BLANK_RECORD, digestOf, exchangeRecords, fingerprint, isHtml, readHtml }) {
  return (url, content, { kind = 'page', status = 200, contentType = 'text/html', ...rest } = {}) => {
    const key = fingerprint(url);
    if (content === null) return { kind, key, record: { ...BLANK_RECORD, url, ...rest }, records: [] };
    const body = Buffer.from(content);
    const digest = digestOf(body);
    const date = '2025-01-01T00:00:00.000Z';
    const head = Buffer.from(`HTTP/1.1 ${status} X\r\nContent-Type: ${contentType}\r\n\r\n`);
    const requestHead = Buffer.from('GET / HTTP/1.1\r\n\r\n');
    const title = isHtml(contentType) ? readHtml(body, { url, contentType, agents: [] }).title : null;
    const fetched = { outcome: 'fetched', status, title, contentType, bytes: body.length, digest, fetchedAt: date };
    return {
      kind,
      key,
      record: { ...BLANK_RECORD, url, ...fetched, ...rest },
      records: exchangeRecords({ url, date, address: '127.0.0.1', requestHead, head, body, digest }, true),
    };
  };
}

/** A repeatable stream of numbers from 0 up to 1. */
export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const once = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
    return ((twice ^ (twice >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** PageRank as a textbook has it, for pairs of node numbers that are distinct and no self-links. */
export function referenceRank(nodes, sources, targets) {
  const degrees = new Array(nodes).fill(0);
  for (const source of sources) degrees[source]++;
  let ranks = new Float64Array(nodes).fill(1 / nodes);
  for (let change = 1; change > 1e-11; ) {
    const dangling = ranks.reduce((sum, rank, node) => sum + (degrees[node] ? 0 : rank), 0);
    const next = new Float64Array(nodes).fill((0.15 + 0.85 * dangling) / nodes);
    for (let at = 0; at < sources.length; at++) next[targets[at]] += (0.85 * ranks[sources[at]]) / degrees[sources[at]];
    change = next.reduce((sum, rank, node) => sum + Math.abs(rank - ranks[node]), 0);
    ranks = next;
  }
  return ranks;
}
