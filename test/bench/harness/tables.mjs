export const number = (value, digits = 0) =>
  Number.isFinite(value)
    ? value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })
    : '';

/** Prints a Markdown table. `columns` maps a heading to what a row shows under it. */
export function table(rows, columns) {
  if (rows.length === 0) return;
  const cellOf = (value) => (typeof value === 'string' ? value : number(value));
  const cells = rows.map((row) => Object.values(columns).map((show) => cellOf(show(row))));
  const headings = Object.keys(columns);
  const widths = headings.map((heading, at) => Math.max(heading.length, ...cells.map((row) => row[at].length)));
  const line = (row) => `| ${row.map((cell, at) => cell[at === 0 ? 'padEnd' : 'padStart'](widths[at])).join(' | ')} |`;
  const rule = widths.map((width, at) => (at === 0 ? '-' : ':').padStart(width, '-'));
  console.log(`${[headings, rule, ...cells].map(line).join('\n')}\n`);
}

/** A browser's few pages a second need a decimal. */
export const rateOf = (rate) => number(rate, rate < 100 ? 1 : 0);

export function printMedians(results) {
  table(results, {
    crawler: (row) => row.label,
    runs: (row) => row.runs,
    pages: (row) => row.pages,
    'pages/s': (row) => rateOf(row.rate),
    range: (row) => row.range.map(rateOf).join('–'),
    'start to exit, s': (row) => number(row.seconds, 2),
    'CPU µs a page': (row) => row.cpuUs,
    'of it Redis': (row) => row.redisUs,
    'peak MB': (row) => row.peakMb,
    repeated: (row) => row.repeated,
    'site busy, %': (row) => row.siteLoad,
  });
}

export function printRatios(results) {
  const own = results.find(({ isPeer }) => !isPeer);
  table(own ? results.filter(({ isPeer }) => isPeer) : [], {
    'Weft ÷ peer': (peer) => peer.label,
    'pages/s': (peer) => number(own.rate / peer.rate, 2),
    'pages/s, start to exit': (peer) => number(own.overallRate / peer.overallRate, 2),
    'CPU a page': (peer) => number(own.cpuUs / peer.cpuUs, 2),
    'peak memory': (peer) => number(own.peakMb / peer.peakMb, 2),
  });
}

/** Real pages are gzipped only for a crawler that asks, and one crawler does not keep all that it is sent. */
export function printTransfers(results) {
  table(
    results.filter(({ sentKb }) => sentKb > 0),
    {
      crawler: (row) => row.label,
      'pages sent': (row) => row.served,
      'gzipped, %': (row) => row.gzippedShare,
      'KB a page, as sent': (row) => number(row.sentKb, 1),
    },
  );
}
