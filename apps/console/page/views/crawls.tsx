import type { VNode } from 'preact';
import type { ApiListedCrawl, ApiStatus } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { useLoad } from '../loading.ts';
import { Await, Card, Empty, Heading } from '../parts/blocks.tsx';
import { formatCount, formatDuration, formatRate, formatSize, StateBadge } from '../parts/labels.tsx';
import { type Column, Table } from '../parts/table.tsx';

const figure = (head: string, read: (status: ApiStatus) => string, kinds = 'number minor'): Column<ApiListedCrawl> => [
  head,
  ({ status }) => status && read(status),
  kinds,
];

const COLUMNS: Column<ApiListedCrawl>[] = [
  [
    'Name',
    ({ name, problem }) => (
      <>
        <a class="page-link" href={linkTo(name)}>
          <span class="title">{name}</span>
        </a>
        {problem && <p class="help">{problem}</p>}
      </>
    ),
    'main third',
  ],
  ['State', ({ status }) => (status ? <StateBadge status={status} /> : <span class="badge">unknown</span>)],
  figure('Fetched', ({ fetched }) => formatCount(fetched), 'number'),
  figure('Queued', ({ queued, active }) => formatCount(queued + active)),
  figure('Failed', ({ failed }) => formatCount(failed)),
  figure('Pages/s', ({ state, pagesPerSecond }) => (state === 'running' ? formatRate(pagesPerSecond) : '–')),
  figure('Size', ({ bytes }) => formatSize(bytes)),
  figure('Time', ({ elapsedMs }) => formatDuration(elapsedMs)),
];

export function CrawlList(): VNode {
  const crawls = useLoad<ApiListedCrawl[]>('crawls', 2000);
  const empty = <Empty title="No crawls yet">Give Weft an address to start from, and watch it go.</Empty>;
  return (
    <main class="page">
      <Heading title="Crawls">
        <a class="button primary push" href="#/new">
          Start a crawl
        </a>
      </Heading>
      <Card>
        <Await loaded={crawls}>
          {(rows) => <Table {...{ rows, columns: COLUMNS, empty }} keyOf={({ name }) => name} />}
        </Await>
      </Card>
    </main>
  );
}
