// The lists that the index gives: ranks, copies and broken links.
import type { VNode } from 'preact';
import type { ApiBrokenLink, ApiDuplicateGroup, ApiRanked } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { Card, Empty, Tabs } from '../parts/blocks.tsx';
import { Bar, formatCount, LinkToPage, labelOf, OutcomeBadge } from '../parts/labels.tsx';
import { type Column, Paged, Table } from '../parts/table.tsx';
import type { FolderProps } from './view.ts';

const SHOWN = 4;

/** The first of `total` pages, and a link to all of them. */
function Some({ name, urls, total, all }: { name: string; urls: string[]; total: number; all: string }): VNode {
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
  const linkOf = ({ id, title }: ApiRanked): VNode =>
    graph === 'pages' ? (
      <LinkToPage name={name} url={id} title={title} />
    ) : (
      <a class="page-link url" href={graph === 'hosts' ? linkTo(name, 'graph', { host: id }) : undefined}>
        {id}
      </a>
    );
  const columnsFor = (best: number, offset: number): Column<ApiRanked>[] => [
    ['#', (_, at) => formatCount(offset + at + 1), 'number muted'],
    [graph === 'pages' ? 'Page' : 'Name', linkOf, 'main'],
    ['', ({ rank }) => <Bar share={rank / best} />, 'minor'],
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
        {(rows, offset) => (
          <Table rows={rows} columns={columnsFor(rows[0]?.rank ?? 1, offset)} keyOf={({ id }) => id} />
        )}
      </Paged>
    </Card>
  );
}

export function Duplicates({ name }: FolderProps): VNode {
  const all = (url: string | undefined): string => linkTo(name, 'page', { url, tab: 'copies' });
  const columns: Column<ApiDuplicateGroup>[] = [
    ['Kind', ({ kind }) => <span class={`badge ${kind === 'exact' ? 'info' : ''}`}>{kind}</span>, 'upper'],
    ['Size', ({ size }) => formatCount(size), 'number upper'],
    ['Pages', ({ urls, size }) => <Some {...{ name, urls }} total={size} all={all(urls[0])} />, 'main'],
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

export function BrokenLinks({ name }: FolderProps): VNode {
  const linkOf = ({ url, from, links }: ApiBrokenLink): VNode => (
    <>
      <LinkToPage {...{ name, url }} />
      <div class="holders">
        <Some name={name} urls={from} total={links} all={linkTo(name, 'page', { url, tab: 'links-in' })} />
      </div>
    </>
  );
  const columns: Column<ApiBrokenLink>[] = [
    ['Status', (link) => <OutcomeBadge {...link} />, 'upper'],
    ['URL, and the pages that link to it', linkOf, 'main'],
    ['Links', ({ links }) => formatCount(links), 'number upper minor'],
  ];
  return (
    <Card title="Broken links">
      <Paged<ApiBrokenLink> name={name} path="broken-links" size={25} empty={<Empty title="No link is broken" />}>
        {(rows) => <Table {...{ rows, columns }} keyOf={({ url }) => url} />}
      </Paged>
    </Card>
  );
}
