// The converting process. Its main thread only watches, so it can end a conversion that never pauses. A thread's own
// resourceLimits would not do: they leave out buffers, which is where a compressed stream grows.
import { Worker } from 'node:worker_threads';

const CHECK_MS = 25;
const maxBytes = Number(process.argv[2]);

const die = (): void => void process.kill(process.pid, 'SIGKILL');

const thread = new Worker(new URL('thread.js', import.meta.url), {
  resourceLimits: { maxOldGenerationSizeMb: Math.ceil(maxBytes / 2 ** 20) },
});
thread.on('message', (reply: object) => process.send?.(reply));
thread.on('error', die);
process.on('message', (task) => thread.postMessage(task));
process.on('disconnect', die);
// Ctrl-C reaches the whole process group, and a parent that stops gently still needs its answer.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
setInterval(() => process.memoryUsage.rss() > maxBytes && die(), CHECK_MS);
