import type { CrawlFolder } from '../folder/index.ts';
import type { LogLine } from './line.ts';
import { LogView } from './view.ts';

/**
 * The lines that point to what a browser loaded or showed, whether or not a later one has replaced them.
 * Given `offsets`, it reads only past them, and moves them on.
 */
export async function* renderedLines(
  folder: CrawlFolder,
  offsets = new Map<string, number>(),
): AsyncGenerator<LogLine> {
  const view = await LogView.of(folder, undefined, { history: true });
  for await (const { file, end, lines } of view.read({ kinds: ['page'] }, await view.spansPast(offsets))) {
    for (const { line } of lines) if (line.resources || line.dom) yield line;
    offsets.set(file, end);
  }
}
