import { formatCount, formatSize, formatTable, jsonLine } from '../../../libs/base/index.ts';
import type { Backends } from '../../../libs/control/index.ts';
import { explainAtRest, firstMet, type Why } from '../../../libs/control/why/index.ts';
import type { PageRecord } from '../../../libs/model/index.ts';
import { CrawlFolder, listFolders, throwIfDamaged } from '../../../libs/storage/index.ts';
import type { QuietAction } from '../command.ts';
import { print } from '../output.ts';
import { meaningOf } from '../report.ts';
import { urlsMeantBy } from '../spellings.ts';

type Row = readonly [label: string, value: string | false | null | undefined];

function browserNote({ rendered, renderCut, needsBrowser }: PageRecord): string | undefined {
  if (rendered) return renderCut ? 'rendered in part' : 'rendered';
  return needsBrowser && 'it looks as if it needs one: crawl with --render auto';
}

function visitRows({ nextVisit }: Why): Row[] {
  if (!nextVisit) return [];
  const { visitedAt, found, detail, isQueued, dueAt } = nextVisit;
  return [
    ['last revisit', found && `${visitedAt}, ${found}${detail ? `: ${detail}` : ''}`],
    ['next due', isQueued ? 'now, and it is queued' : dueAt],
  ];
}

function rowsOf(answer: Why): Row[] {
  if (answer.outcome === 'never-met') return [['never met', 'It is no seed, and no page fetched so far links to it.']];
  const from: Row = ['from', answer.via ? `${answer.via}, at depth ${answer.depth}` : 'the seeds'];
  if (answer.outcome === 'waiting') {
    const { detail, ahead, until, attempts } = answer;
    const behind = ahead > 0 && `${formatCount(ahead)} of its host's URLs`;
    return [
      ['waiting', detail],
      ['POST', answer.post?.body],
      ['behind', behind],
      ['until', until && `${until} or later`],
      ['tries so far', attempts > 0 && String(attempts)],
      from,
    ];
  }
  const { outcome, reason, detail, status, contentType, bytes, warc } = answer;
  const response = status !== null && [`HTTP ${status}`, contentType, formatSize(bytes)].filter(Boolean).join(', ');
  return [
    [outcome, reason ? `${reason}: ${meaningOf(reason)}` : response],
    ['POST', answer.post?.body],
    ['detail', detail],
    ['title', answer.title],
    ['browser', browserNote(answer)],
    ['leads to', answer.location],
    ['when', answer.fetchedAt],
    ...visitRows(answer),
    from,
    ['stored', warc && `${warc.file}, ${formatCount(warc.length)} bytes at ${warc.offset}`],
  ];
}

function postRows({ posts }: Why): Row[] {
  if (!posts) return [];
  const { count, first } = posts;
  return [
    ['POSTs to it', formatCount(count) + (count > first.length ? `, of which the first ${first.length}` : '')],
    ...first.map(({ reason, status, post }): Row => ['', `${reason ?? `HTTP ${status}`}: ${post?.body}`]),
  ];
}

async function answerFor(place: Backends, name: string, urls: readonly string[]) {
  const here = (await listFolders(place.data)).includes(name) ? await CrawlFolder.find(place.data, name) : undefined;
  const atRest = here && (await explainAtRest(here, urls));
  if (atRest) return { folder: here, answer: atRest };
  const { explain, requireFolder, withCrawl } = await import('../../../libs/control/index.ts');
  return withCrawl(place, name, async (located) => {
    const folder = requireFolder(located);
    return { folder, answer: await firstMet(urls, (url) => explain(located.crawl, folder, url)) };
  });
}

export const explainUrl: QuietAction = async ({ args: [name = '', typed = ''], machine }) => {
  const { folder, answer } = await answerFor(machine, name, urlsMeantBy(typed));
  const rows = [...rowsOf(answer), ...postRows(answer)].flatMap(([label, value]) => (value ? [[label, value]] : []));
  await print(machine.json ? jsonLine(answer) : formatTable([[answer.url]]) + formatTable(rows, '  '));
  throwIfDamaged(folder);
  return undefined;
};
