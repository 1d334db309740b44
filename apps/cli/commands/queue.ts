import { formatCount, formatTable, jsonLine, plural } from '../../../libs/base/index.ts';
import { type QueueSummary, summariseQueue, withCrawl } from '../../../libs/control/index.ts';
import type { QuietAction } from '../command.ts';
import type { QUEUE_OPTIONS } from '../command-options.ts';
import { commandLine, print } from '../output.ts';

function shapesTable({ shapes, inOtherShapes, onOtherHosts }: QueueSummary): string {
  const rows = shapes.flatMap(({ host, shape, band, count, examples }) => [
    [formatCount(count), host + shape + (band === 'normal' ? '' : ` (${band})`)],
    ...examples.map((url) => ['', `  ${url}`]),
  ]);
  if (inOtherShapes > 0) rows.push([formatCount(inOtherShapes), 'of other shapes; see --top']);
  if (onOtherHosts > 0) rows.push([formatCount(onOtherHosts), 'on other hosts; see --host']);
  return formatTable(rows, '  ');
}

export const showQueue: QuietAction<typeof QUEUE_OPTIONS> = async ({ args: [given], machine, options }) => {
  const { name, summary } = await withCrawl(machine, given, async ({ crawl, folder }) => ({
    name: crawl.name,
    summary: await summariseQueue(crawl, options, folder),
  }));
  if (machine.json) return print(jsonLine(summary));
  const { queued, isEstimate, shapes } = summary;
  if (queued === 0) return print(`Nothing waits in ${name}.\n`);
  const head = [
    `${name} has ${plural(queued, 'URL')} waiting.`,
    options.match !== undefined && (shapes.length > 0 ? 'These match.' : 'None was found to match.'),
    isEstimate && 'The counts are estimates from a sample.',
  ];
  const pattern = options.match ?? shapes[0]?.pattern;
  const what = options.match === undefined ? 'the first shape' : 'them';
  const advice =
    pattern && shapes.length > 0 ? [[`To drop ${what}: ${commandLine(machine, 'exclude', name, pattern)}`]] : [];
  return print(`${head.filter(Boolean).join(' ')}\n${shapesTable(summary)}${formatTable(advice)}`);
};
