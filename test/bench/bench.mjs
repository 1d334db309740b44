// npm run bench -- [WORKLOAD...] [OPTIONS]. docs/performance.md has the method.
import { appendFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { peers } from './harness/peers.mjs';
import { BenchError, describeMachine, pinHarness } from './harness/processes.mjs';
import { workloads } from './harness/workloads.mjs';

const help = `Usage: npm run bench -- [WORKLOAD...] [OPTIONS]

${Object.entries(workloads)
  .map(([name, { title }]) => `  ${name.padEnd(14)}${title}`)
  .join('\n')}

  --runs N        Runs of Weft. Default: 3, or fewer of the long workloads.
  --peers LIST    none, or some of ${Object.keys(peers).join(',')}. Default: those that the workload names.
  --peer-runs N   Runs of each peer. Default: as many as of Weft, or 1 of the slow ones.
  --scale X       Multiplies the workload's size. Default: 1.
  --peer-scale X  The same for the peers alone. Default: --scale.
  --html DIR      The real pages' HTML, at any depth. Default: the library reference of python3-doc.
  --html-name X   Which files there are pages, with * for any text. Default: *.html.
  --weft=FLAGS    More flags for weft crawl.
  --save FILE     Appends every run's figures as a line of JSON.

Peers are installed in WEFT_BENCH_PEERS, by default .tools/peers.`;

function readOptions() {
  const names = ['runs', 'peers', 'peer-runs', 'scale', 'peer-scale', 'html', 'html-name', 'weft', 'save'];
  const options = { help: { type: 'boolean' }, ...Object.fromEntries(names.map((name) => [name, { type: 'string' }])) };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const positive = (name) => {
    if (values[name] === undefined || Number(values[name]) > 0) return values[name] && Number(values[name]);
    throw new BenchError(`--${name} takes a number above 0.`);
  };
  const among = (table, given) => {
    const unknown = given?.find((name) => !Object.hasOwn(table, name));
    if (unknown === undefined) return given;
    throw new BenchError(`There is no ${JSON.stringify(unknown)}. There is: ${Object.keys(table).join(', ')}.`);
  };
  return {
    help: values.help,
    names: among(workloads, positionals.length > 0 ? positionals : Object.keys(workloads).slice(0, 1)),
    peers: values.peers === 'none' ? [] : among(peers, values.peers?.split(',')),
    runs: positive('runs'),
    peerRuns: positive('peer-runs'),
    scale: positive('scale') ?? 1,
    peerScale: positive('peer-scale') ?? positive('scale') ?? 1,
    html: { folder: values.html, pattern: values['html-name'] ?? '*.html' },
    weftFlags: values.weft?.split(/\s+/).filter(Boolean) ?? [],
    save: (run) => values.save && appendFileSync(values.save, `${JSON.stringify(run)}\n`),
  };
}

function complain(error) {
  if (!(error instanceof BenchError || error.code?.startsWith('ERR_PARSE_ARGS'))) throw error;
  console.error(`bench: ${error.message}`);
  process.exitCode = 1;
}

try {
  const options = readOptions();
  if (options.help) console.log(help);
  else {
    pinHarness();
    console.log(describeMachine());
    for (const name of options.names) {
      const { title, run } = workloads[name];
      console.log(`\n## ${name}: ${title}${options.scale === 1 ? '' : ` (scaled by ${options.scale})`}\n`);
      await run({ ...options, save: (figures) => options.save({ workload: name, ...figures }) }).catch(complain);
    }
  }
} catch (error) {
  complain(error);
}
