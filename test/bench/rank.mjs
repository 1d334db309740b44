// PageRank of a large index. docs/index-figures.md has the method.
// Usage: node test/bench/rank.mjs [PAGES]
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fingerprint } from '../../dist/libs/model/index.js';
import { openCatalog } from '../../dist/libs/search/catalog/index.js';
import { IndexFile } from '../../dist/libs/search/tables/index.js';
import { CrawlFolder } from '../../dist/libs/storage/index.js';
import { randomFrom, referenceRank } from '../support/captor.mjs';
import { folderOf, timed } from './folder.mjs';

// The measured work runs in a process of its own, so that the peak of memory is its alone.
if (process.argv[2] === '--rank') {
  const catalog = openCatalog(await CrawlFolder.find(process.argv[3], 'bench'));
  const { result, wall, cpu } = await timed(() => catalog.rank());
  const megabytes = process.resourceUsage().maxRSS / 1024;
  const ranks = result.map(({ id, rank }) => [Number(id.slice(id.lastIndexOf('/') + 1)), rank]);
  process.stdout.write(JSON.stringify({ wall, cpu, megabytes, ranks }), () => process.exit());
} else await main(Number(process.argv[2] ?? 1_000_000));

function urlOf(page) {
  return `https://h${Math.floor(page / 1000)}.test/${page}`;
}

/** Hosts of 1,000 pages. One page in 21 has no links; the others have 21, mostly within their host and to its first pages. */
function* linksOf(pages) {
  const random = randomFrom(1);
  for (let page = 0; page < pages; page++) {
    const targets = new Set();
    while (page % 21 !== 20 && targets.size < 21) {
      const home = page - (page % 1000);
      const target = Math.floor(
        random() < 0.9 ? home + random() ** 2 * Math.min(1000, pages - home) : random() ** 3 * pages,
      );
      if (target !== page) targets.add(target);
    }
    yield [page, [...targets].sort((a, b) => a - b)];
  }
}

/** The rows go straight into the tables, since indexing a million pages would take too long. */
function fill(sql, pages) {
  const hosts = Math.ceil(pages / 1000);
  const upTo = (count) => `WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ${count})`;
  sql.run(`${upTo(hosts)} INSERT INTO areas SELECT i + 1, 0, 'h' || i || '.test', 1000 FROM n`);
  sql.run(
    `${upTo(pages)} INSERT INTO urls SELECT i + 1, i, 'https://h' || (i / 1000) || '.test/' || i, i / 1000 + 1, 0 FROM n`,
  );
  sql.run('UPDATE urls SET key = ? WHERE id = 1', fingerprint(urlOf(0)));
  sql.run(`INSERT INTO pages (id, url, host, status, outcome, noindex)
    SELECT urls.id, url, name, 200, 'fetched', 0 FROM urls JOIN areas ON areas.id = host_area`);
  for (const [page, targets] of linksOf(pages)) {
    sql.run('INSERT INTO links SELECT ?, value + 1 FROM json_each(?)', page + 1, JSON.stringify(targets));
  }
}

async function main(pages) {
  const folder = await folderOf([]);
  const index = new IndexFile(folder);
  await index.write((sql) => {
    // Rank does not read this index, which is slow to fill.
    sql.run('DROP INDEX links_in');
    fill(sql, pages);
  });
  index.close();
  const output = execFileSync(process.execPath, [fileURLToPath(import.meta.url), '--rank', dirname(folder.path)], {
    maxBuffer: 2 ** 28,
  });
  const { wall, cpu, megabytes, ranks } = JSON.parse(output);

  const [sources, targets] = [new Int32Array(pages * 21), new Int32Array(pages * 21)];
  let links = 0;
  for (const [page, linked] of linksOf(pages)) {
    sources.fill(page, links, links + linked.length);
    targets.set(linked, links);
    links += linked.length;
  }
  console.log(
    `${ranks.length} pages, ${links} links, in a file of ${Math.round(statSync(folder.pathOf('index.sqlite')).size / 1e6)} MB`,
  );
  console.log(`ranked in ${wall.toFixed(1)} s (${cpu.toFixed(1)} s of CPU), peak memory ${Math.round(megabytes)} MB`);
  const expected = referenceRank(pages, sources.subarray(0, links), targets.subarray(0, links));
  const off = ranks.reduce((sum, [page, rank]) => sum + Math.abs(rank - expected[page]), 0);
  const total = ranks.reduce((sum, [, rank]) => sum + rank, 0);
  console.log(
    `the ranks sum to ${total.toFixed(9)}, and their differences from the reference to ${off.toExponential(1)}`,
  );
}
