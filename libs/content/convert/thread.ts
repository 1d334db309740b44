// The converting process's second thread, which does the work.
import { parentPort } from 'node:worker_threads';
import type { ConversionTask } from './conversion.ts';
import { convertHere } from './convert.ts';

// PDF.js leaves some rejections of a damaged file unhandled, beside the one that it reports.
process.on('unhandledRejection', () => {});

parentPort?.on('message', (task: ConversionTask) => {
  convertHere(task).then(
    (conversion) => parentPort?.postMessage({ conversion }),
    (error: unknown) => parentPort?.postMessage({ error }),
  );
});
