import { jsonLine } from '../../../libs/base/index.ts';
import { readStatus, withCrawl } from '../../../libs/control/index.ts';
import type { QuietAction } from '../command.ts';
import { print } from '../output.ts';
import { statusText } from '../report.ts';

export const showStatus: QuietAction = async ({ args: [name], machine }) => {
  const found = await withCrawl(machine, name, ({ crawl }) => readStatus(crawl));
  return print(machine.json ? jsonLine(found) : statusText(found));
};
