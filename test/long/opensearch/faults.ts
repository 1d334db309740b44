import { expect, test } from 'vitest';
import { page } from '../../support/indexed.ts';
import { linkedCrawl, numbered, sentPages, shared } from './shared.ts';

const BUSY = { status: 429, error: { type: 'rejected_execution_exception', reason: 'the queue is full' } };

/** Keeps from the server the pages that `rejects`, and answers `failure` for them. */
function rejecting(rejects, failure) {
  return ({ path, text }) => {
    if (!path.includes('_bulk') || text.includes('{"delete"')) return undefined;
    const items = text.match(/.*\n.*\n/g);
    const isRejected = items.map(rejects);
    const send = items.filter((_, at) => !isRejected[at]).join('');
    const reply = (body) => ({ items: isRejected.map((is) => (is ? { index: failure } : body.items.shift())) });
    return send ? { send, reply } : { status: 200, body: reply() };
  };
}

test('after a 429 only what was refused is sent again, and a request that is too large goes in halves', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  await crawl.write(numbered(10));
  const faults = [() => ({ status: 429 }), rejecting((_, at) => at % 2 === 1, BUSY)];
  crawl.front.fault = (request) => (request.path.includes('_bulk') ? faults.shift()?.(request) : undefined);
  await indexer.catchUp();
  expect(sentPages(crawl.front)).toHaveLength(10 + 10 + 5);
  await crawl.write([...numbered(10, 10), page('/huge', 'word '.repeat(1000))]);
  crawl.front.fault = ({ text }) => (text.length > 3000 ? { status: 413 } : undefined);
  await indexer.catchUp();
  expect(await crawl.documents()).toHaveLength(20);
  expect(crawl.warnings).toEqual(['OpenSearch rejected https://a.test/huge (HTTP 413). It is not indexed.']);
});

test('a full or closed index, and a server that is away, only delay the pages', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  const index = crawl.engine.indexName;
  await indexer.catchUp();
  await crawl.write(numbered(3));
  await shared.server.ask('PUT', `${index}/_settings`, { 'index.blocks.read_only_allow_delete': true });
  await expect(indexer.catchUp()).rejects.toThrow(/is overloaded \(cluster_block_exception/);
  await shared.server.ask('PUT', `${index}/_settings`, { 'index.blocks.read_only_allow_delete': null });
  await shared.server.ask('POST', `${index}/_close`);
  await expect(indexer.catchUp()).rejects.toThrow('index_closed_exception');
  await shared.server.ask('POST', `${index}/_open`);
  crawl.front.fault = ({ path }) => (path.includes('_bulk') ? 'drop' : undefined);
  await expect(indexer.catchUp()).rejects.toMatchObject({ isAway: true });
  expect(await crawl.engine.lag()).toBeGreaterThan(0);
  crawl.front.fault = undefined;
  await indexer.catchUp();
  expect(await crawl.documents()).toHaveLength(3);
  expect(crawl.warnings).toEqual([]);
});

test('a page that is rejected is reported, goes in without its fields if it can, and holds up no other', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  await crawl.write([page('/poison', 'old')]);
  await indexer.catchUp();
  // The server reads no name that is this long.
  const fields = { ['n'.repeat(60_000)]: 1 };
  await crawl.write([page('/fields', 'kept', { fields }), page('/poison', 'arsenic'), page('/good', 'fine')]);
  const failure = { status: 400, error: { type: 'illegal_argument_exception', reason: 'no \u001b[2Jarsenic' } };
  crawl.front.fault = rejecting((item) => item.includes('"text":"arsenic"'), failure);
  await indexer.catchUp();
  expect(await crawl.texts()).toEqual({ '/fields': 'kept', '/good': 'fine' });
  expect(crawl.warnings).toEqual([
    expect.stringMatching(/rejected https:\/\/a.test\/fields \(mapper_parsing.*indexed without its fields/),
    expect.stringMatching(/rejected https:\/\/a.test\/poison \(illegal_argument.*not indexed/),
  ]);
  expect(crawl.warnings.join()).not.toContain('\u001b');
  const { count } = await shared.server.ask('GET', `weft*-site.${crawl.folder.id}/_count?q=error:*`);
  expect(count).toBe(2);
});

test('a stop does not wait for a server that is silent', async () => {
  const crawl = await linkedCrawl();
  const indexer = await crawl.open();
  const stop = new AbortController();
  crawl.front.fault = () => new Promise(() => stop.abort());
  await indexer.catchUp({ signal: stop.signal });
  await indexer.close();
  expect(crawl.front.requests.length).toBeLessThanOrEqual(2);
});
