// The lists that the index gives: ranks and copies.
import type { VNode } from 'preact';
import type { ApiDuplicateGroup, ApiRanked } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath } from '../api.ts';
import { useFollowed } from '../loading.ts';
import { Card, Empty, Tabs } from '../parts/blocks.tsx';
import { Bar, formatCount, LinkToPage, labelOf } from '../parts/labels.tsx';
import { type Column, Paged, Table } from '../parts/table.tsx';
import type { FolderProps } from './view.ts';

const SHOWN = 4;

/** The first of `total` pages, and a link to all of them. */
export function SomePages({
  name,
  urls,
  total,
  all,
}: {
  name: string;
  urls: string[];
  total: number;
  all: string;
}): VNode {
  const shown = urls.slice(0, SHOWN);
  return (
    <>
      {shown.map((url) => (
        <LinkToPage key={url} {...{ name, url }} />
      ))}
      {total > shown.length && (
        <a class="more" href={all}>
          and {formatCount(total - shown.length)} more
        </a>
      )}
    </>
  );
}

export function Rank({ name, query: { graph = 'pages' } }: FolderProps): VNode {
  const best = useFollowed<ApiRanked[]>(crawlPath(name, 'rank', { graph, limit: 1 })).data?.[0];
  const linkOf = ({ id, title }: ApiRanked): VNode =>
    graph === 'pages' ? (
      <LinkToPage name={name} url={id} title={title} />
    ) : (
      <a class="page-link url" href={graph === 'hosts' ? linkTo(name, 'graph', { host: id }) : undefined}>
        {id}
      </a>
    );
  const columnsFor = (offset: number): Column<ApiRanked>[] => [
    ['#', (_, at) => formatCount(offset + at + 1), 'number muted'],
    [graph === 'pages' ? 'Page' : 'Name', linkOf, 'main'],
    ['', ({ rank }) => best && <Bar share={rank / best.rank} />, 'minor'],
    ['Rank', ({ rank }) => `${(rank * 100).toPrecision(3)}%`, 'number'],
  ];
  const tabs = (
    <Tabs
      label="What to rank"
      tabs={['pages', 'hosts', 'fields'].map((kind) => [
        labelOf(kind),
        linkTo(name, 'rank', { graph: kind }),
        kind === graph,
      ])}
    />
  );
  return (
    <Card title={`Top ${graph} by PageRank`} aside={tabs}>
      <Paged<ApiRanked>
        name={name}
        path="rank"
        query={{ graph }}
        size={25}
        empty={<Empty title="Nothing to rank yet" />}
      >
        {(rows, offset) => <Table rows={rows} columns={columnsFor(offset)} keyOf={({ id }) => id} />}
      </Paged>
    </Card>
  );
}

export function Duplicates({ name }: FolderProps): VNode {
  const all = (url: string | undefined): string => linkTo(name, 'page', { url, tab: 'copies' });
  const columns: Column<ApiDuplicateGroup>[] = [
    ['Kind', ({ kind }) => <span class={`badge ${kind === 'exact' ? 'info' : ''}`}>{kind}</span>, 'upper'],
    ['Size', ({ size }) => formatCount(size), 'number upper'],
    ['Pages', ({ urls, size }) => <SomePages {...{ name, urls }} total={size} all={all(urls[0])} />, 'main'],
  ];
  return (
    <Card title="Groups of duplicates">
      <Paged<ApiDuplicateGroup>
        name={name}
        path="duplicates"
        size={25}
        empty={<Empty title="No page is a copy of another" />}
      >
        {(rows) => <Table {...{ rows, columns }} keyOf={({ kind, urls }) => kind + urls[0]} />}
      </Paged>
    </Card>
  );
}
