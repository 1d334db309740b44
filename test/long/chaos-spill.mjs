// npm run chaos:spill [-- PAGES [QUEUE_MEMORY [FAULTS]]]: the same chaos run with its queues in memory and spilled.
import { spawnSync } from 'node:child_process';

const LEAST_RATIO = 0.8;
const [pages = '200000', queueMemory = '1MB', faults = '55'] = process.argv.slice(2);

function pagesPerSecond(memory) {
  const vitest = 'node_modules/vitest/vitest.mjs run --config test/long/vitest.config.ts long/chaos.test --mode full';
  const env = { ...process.env, CHAOS_PAGES: pages, CHAOS_QUEUE_MEMORY: memory, CHAOS_FAULTS: faults, NO_COLOR: '1' };
  const stdio = ['ignore', 'pipe', 'inherit'];
  const { status, stdout } = spawnSync(process.execPath, vitest.split(' '), { env, stdio, encoding: 'utf8' });
  console.log(stdout);
  if (status !== 0) process.exit(1);
  return Number(/pagesPerSecond: ([\d.]+)/.exec(stdout)[1]);
}

const inMemory = pagesPerSecond('auto');
const spilled = pagesPerSecond(queueMemory);
const ratio = spilled / inMemory;
console.log(`${inMemory} pages/s in memory, and ${spilled} with --queue-memory ${queueMemory}: ${ratio.toFixed(2)}.`);
process.exit(ratio >= LEAST_RATIO ? 0 : 1);
