import { fileURLToPath } from 'node:url';
import { PYTHON_LIBRARY, serveManuals } from './manuals.mjs';
import { BenchError } from './processes.mjs';
import { race, weft } from './race.mjs';
import { findHtml } from './real-pages.mjs';
import { weighFrontier } from './redis-memory.mjs';
import { spillFrontier } from './spill-memory.mjs';
import { number, printMedians, printRatios, printTransfers, table } from './tables.mjs';
import { serveWeb } from './web.mjs';

const FLAT_OUT = '--delay 0 --no-index';
const POLITE = { gapMs: 1000, latency: 50 };
/** The default pace is twice the response time. */
const SLOW = { gapMs: 1400, latency: 700 };
const RULE_FILE = fileURLToPath(new URL('rule.yaml', import.meta.url));

/** A generated web, of which `--scale` changes the pages a host, or the hosts. */
const web =
  (shape, scaled = 'pages') =>
  (folder, { scale }) =>
    serveWeb({ ...shape, [scaled]: Math.ceil(shape[scaled] * scale) }, folder);

/** The same, with pages made from the files of `--html`. */
const realWeb = (shape, scaled) => (folder, options) => {
  const { folder: source = PYTHON_LIBRARY, pattern } = options.html;
  const htmlFiles = findHtml(source, pattern);
  if (htmlFiles.length > 0) return web({ ...shape, htmlFiles }, scaled)(folder, options);
  if (options.html.folder) throw new BenchError(`There is no file named ${pattern} under ${source}.`);
  throw new BenchError('Give --html a folder of pages, or install some: sudo apt-get install python3-doc');
};

const graph = { hosts: 20, pages: 1000, kib: 20 };
const onGraph = weft('weft', FLAT_OUT, web(graph));
const onPolite = weft(
  'weft, polite',
  `--delay ${POLITE.gapMs}ms --no-index`,
  web({ hosts: 1000, pages: 30, kib: 4, latency: POLITE.latency }, 'hosts'),
);

/**
 * `own` are Weft's contestants. `columns` make a second table of them. Only a workload that names peers takes any. Those
 * in `slowPeers` run once, and crawl the given share of its size.
 */
const crawling = (title, own, { peers, slowPeers = {}, runs = 3, columns } = {}) => ({
  title,
  async run(options) {
    const ownRuns = options.runs ?? runs;
    const planOf = ({ name, isPeer }) => {
      if (!isPeer) return { runs: ownRuns, scale: options.scale };
      const share = slowPeers[name];
      return { runs: options.peerRuns ?? (share ? 1 : ownRuns), scale: options.peerScale * (share ?? 1) };
    };
    const results = await race(own, peers ? (options.peers ?? peers) : [], planOf, options);
    printMedians(results);
    printRatios(results);
    printTransfers(results);
    const ours = results.filter(({ isPeer }) => !isPeer);
    if (columns) table(ours, { crawler: (row) => row.label, ...columns(ours) });
  },
});

const redisColumns = () => ({
  'Redis µs a page': (row) => row.redisUs,
  'pages/s that one Redis carries': (row) => 1e6 / row.redisUs,
});

/** Every host gives a page in each latency and gap. The limit makes no allowance for robots.txt. */
const limitOf = ({ hosts }, { gapMs, latency }) => (hosts * 1000) / (gapMs + latency);
const politeColumns = (pace) => () => ({
  'limit, pages/s': (row) => limitOf(row, pace),
  '% of the limit': (row) => number((row.rate * 100) / limitOf(row, pace), 1),
  '% of the core': (row) => row.coreLoad,
  'gap due, ms': () => pace.gapMs,
  'least gap, ms': (row) => number(row.leastGapMs, 1),
  ...redisColumns(),
});

const scalingColumns = ([first]) => ({
  'steady pages/s': (row) => number(row.steadyRate, 1),
  '% of linear': (row) => number((100 * row.steadyRate * first.hosts) / (first.steadyRate * row.hosts), 1),
});

const enduranceColumns = () => ({
  "worker's peak MB": (row) => row.workerMb,
  'MB, second tenth': (row) => row.secondTenthMb,
  'MB, last tenth': (row) => row.lastTenthMb,
  'most sockets': (row) => row.mostSockets,
  'pages/s, second tenth': (row) => row.secondTenthRate,
  'pages/s, last tenth': (row) => row.lastTenthRate,
});

const crew = (workers) =>
  weft(
    `weft --workers ${workers}`,
    `${FLAT_OUT} --workers ${workers} --concurrency 8`,
    web({ hosts: 32 * workers, pages: 20, kib: 4, latency: 500 }),
  );

const onScripted = (pages, scripted) =>
  weft('weft', `${FLAT_OUT} --render auto`, web({ hosts: 4, pages, kib: 20, scripted }));

const rivals = ['crawlee', 'scrapy', 'wget'];
const slowRivals = { crawlee: 0.1, scrapy: 0.1 };

export const workloads = {
  real: crawling(
    '20 hosts × 500 real pages, sent gzipped',
    [weft('weft', FLAT_OUT, realWeb({ hosts: 20, pages: 500 }))],
    { peers: ['wget', 'wget2', 'crawlee', 'spider-rs'], slowPeers: { crawlee: 0.1, 'spider-rs': 0.1 } },
  ),
  'real-index': crawling(
    '20 hosts × 500 real pages with the index built, from start to exit',
    [weft('weft, indexing', '--delay 0', realWeb({ hosts: 20, pages: 500 }))],
    { peers: ['crawlee'], slowPeers: { crawlee: 1 } },
  ),
  slow: crawling(
    '1,500 hosts × 20 pages of 4 KiB, 700 ms latency, the default pace',
    [weft('weft', '--no-index', web({ hosts: 1500, pages: 20, kib: 4, latency: SLOW.latency }, 'hosts'))],
    { runs: 2, columns: politeColumns(SLOW) },
  ),
  polite: crawling('1,000 hosts × 30 pages of 4 KiB, 50 ms latency, --delay 1s', [onPolite], {
    columns: politeColumns(POLITE),
  }),
  'real-memory': crawling(
    'One worker over 1,000 hosts × 10 real pages, over HTTPS, with a rule',
    [weft('weft', FLAT_OUT, realWeb({ hosts: 1000, pages: 10, latency: 50, https: true }, 'hosts'), RULE_FILE)],
    { runs: 1, columns: enduranceColumns },
  ),
  graph: crawling('20 hosts × 1,000 pages of 20 KiB, compressed WARC', [onGraph], {
    peers: rivals,
    slowPeers: slowRivals,
    columns: redisColumns,
  }),
  plain: crawling('The same web, not compressed', [weft('weft', `${FLAT_OUT} --compress none`, web(graph))], {
    peers: ['wget2'],
  }),
  https: crawling('The same web over HTTPS', [weft('weft', FLAT_OUT, web({ ...graph, https: true }))], {
    peers: rivals,
    slowPeers: slowRivals,
  }),
  index: crawling('The same web, with the index built', [weft('weft, indexing', '--delay 0', web(graph))], {
    peers: [],
  }),
  manuals: crawling(
    "Debian's manuals of Python, PostgreSQL and Apache, from nginx",
    [weft('weft', `${FLAT_OUT} --host-concurrency 8`, serveManuals)],
    { peers: rivals },
  ),
  scripted: crawling('4 hosts × 50 pages of 20 KiB, each filled by a script', [onScripted(50, 100)], {
    peers: ['crawlee-playwright', 'crawlee-playwright-stock'],
    runs: 1,
  }),
  mixed: crawling(
    '4 hosts × 300 such pages, a tenth of them scripted; the peer takes 30 a host',
    [onScripted(300, 10)],
    {
      peers: ['crawlee-playwright', 'crawlee-playwright-stock'],
      slowPeers: { 'crawlee-playwright': 0.1, 'crawlee-playwright-stock': 0.1 },
      runs: 1,
    },
  ),
  workers: crawling('1, 2, 4 and 8 workers of 8 turns each, 500 ms latency', [1, 2, 4, 8].map(crew), {
    runs: 1,
    columns: scalingColumns,
  }),
  'redis-cpu': crawling("Redis's CPU time in graph and in polite", [onGraph, onPolite], { columns: redisColumns }),
  'redis-memory': {
    title: "Redis's memory at 10 million URLs of 60 characters",
    async run({ scale, save }) {
      const weights = await weighFrontier(Math.ceil(10_000_000 * scale));
      save(weights);
      table([weights], {
        Redis: (row) => row.version,
        URLs: (row) => row.urls,
        'bytes a seen URL': (row) => number(row.seenBytes, 1),
        'more while it waits': (row) => number(row.waitingBytes, 1),
        'both, resident': (row) => number(row.residentBytes, 1),
      });
    },
  },
  'spill-memory': {
    title: '20 million URLs waiting under a maxmemory of 512 MB, on few hosts and on many',
    async run({ scale, save }) {
      const urls = Math.ceil(20_000_000 * scale);
      const rows = [];
      for (const hosts of [1, 1000, Math.ceil(urls / 200), urls]) {
        rows.push(await spillFrontier({ urls, hosts, maxmemory: Math.ceil(512_000_000 * scale) }));
        save(rows.at(-1));
      }
      table(rows, {
        URLs: (row) => row.urls,
        hosts: (row) => row.hosts,
        spilled: (row) => row.spilled,
        'maxmemory, MB': (row) => row.maxmemory / 1e6,
        'Redis at most, MB': (row) => row.peakBytes / 1e6,
        'at the end, MB': (row) => row.endBytes / 1e6,
        'files, MB': (row) => row.fileBytes / 1e6,
        'URLs/s in': (row) => row.urls / row.seconds,
      });
    },
  },
  'spill-speed': crawling('50 hosts × 4,000 pages of 4 KiB, with the queues in memory and spilled', [
    weft('weft', FLAT_OUT, web({ hosts: 50, pages: 4000, kib: 4 })),
    weft('weft, spilled', `${FLAT_OUT} --queue-memory 1MB`, web({ hosts: 50, pages: 4000, kib: 4 })),
  ]),
  long: crawling(
    'One worker over 100 hosts × 5,000 pages of 4 KiB',
    [weft('weft', FLAT_OUT, web({ hosts: 100, pages: 5000, kib: 4 }))],
    { runs: 1, columns: enduranceColumns },
  ),
  wide: crawling(
    'One worker over 10,000 hosts × 10 pages of 4 KiB',
    [weft('weft', FLAT_OUT, web({ hosts: 10_000, pages: 10, kib: 4 }, 'hosts'))],
    { runs: 1, columns: enduranceColumns },
  ),
  'one-page': crawling(
    'A site of one page, from start to exit',
    [
      weft('weft', '--delay auto', (folder) => serveWeb({ hosts: 1, pages: 1, kib: 4 }, folder)),
      weft('weft --no-index', '--no-index', (folder) => serveWeb({ hosts: 1, pages: 1, kib: 4 }, folder)),
    ],
    { peers: [] },
  ),
};
