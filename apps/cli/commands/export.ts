import { UsageError } from '../../../libs/base/index.ts';
import type { EXPORT_OPTIONS } from '../../../libs/config/index.ts';
import { describeExport, exportAsAsked } from '../../../libs/export/index.ts';
import { readLink } from '../../../libs/search/engine/index.ts';
import { openFolder } from '../../../libs/storage/index.ts';
import { type CommandAction, EXIT_CODES } from '../command.ts';

export const exportPages: CommandAction<typeof EXPORT_OPTIONS> = async ({ args: [name], machine, options, log }) => {
  const folder = await openFolder(machine.data, name, machine.store);
  const { out, overwrite } = options;
  if (options.unique && !(await folder.has('index.sqlite'))) {
    const [index, flag] = (await readLink(folder)) ? ['SQLite index', ' --sqlite'] : ['index', ''];
    log.warn(`With no ${index}, only exact copies are dropped. Build it with: weft reindex ${folder.name}${flag}`);
  }
  const toFile = out !== undefined && out !== '-';
  if (!toFile && process.stdout.isTTY && ['parquet', 'warc', 'wacz'].includes(options.format)) {
    throw new UsageError(`${options.format} is binary, and would garble the terminal. Give --out, or redirect it.`);
  }
  // An export to a path clears away its draft first.
  const interrupt = new AbortController();
  if (toFile) for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
  try {
    const destination = toFile ? { path: out, overwrite } : { stream: process.stdout };
    const summary = await exportAsAsked(folder, options, destination, interrupt.signal);
    // A reader that left early, as `head` does, has seen all that it wants.
    if (summary.hasReaderLeft) return EXIT_CODES.done;
    const [written, ...reasons] = describeExport(summary, options.format, toFile ? out : undefined);
    log.info(summary, written);
    for (const line of reasons) log.info(line);
    return EXIT_CODES.done;
  } catch (error) {
    if (interrupt.signal.aborted) return EXIT_CODES.stoppedEarly;
    throw error;
  }
};
