import type { ComponentChildren, VNode } from 'preact';
import type { ApiHit } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { Card, Empty } from '../parts/blocks.tsx';
import { QueryForm } from '../parts/form.tsx';
import { LinkToPage } from '../parts/labels.tsx';
import { Paged } from '../parts/table.tsx';
import type { FolderProps } from './view.ts';

function marked({ snippet, highlights }: ApiHit): ComponentChildren {
  const parts = highlights.flatMap(([start, end], at) => [
    snippet.slice(highlights[at - 1]?.[1] ?? 0, start),
    <mark key={start}>{snippet.slice(start, end)}</mark>,
  ]);
  return [...parts, snippet.slice(highlights.at(-1)?.[1] ?? 0)];
}

export function Search({ name, query: { q, host } }: FolderProps): VNode {
  const none = <Empty title="No page matches">A page must hold every word. Try fewer.</Empty>;
  const hitOf = (hit: ApiHit): VNode => (
    <li key={hit.url}>
      <LinkToPage name={name} url={hit.url} title={hit.title} />
      <p dir="auto">{marked(hit)}</p>
      {hit.copies > 0 && (
        <a class="badge" href={linkTo(name, 'page', { url: hit.url, tab: 'copies' })}>
          and {hit.copies} {hit.copies === 1 ? 'copy' : 'copies'}
        </a>
      )}
    </li>
  );
  return (
    <Card title="Search">
      <QueryForm>
        <input
          key={`q ${q}`}
          name="q"
          type="search"
          class="grow"
          defaultValue={q}
          placeholder="Words"
          aria-label="Words"
        />
        <input
          key={`host ${host}`}
          name="host"
          type="text"
          defaultValue={host}
          placeholder="Any host"
          aria-label="Host"
        />
        <button type="submit" class="primary">
          Search
        </button>
      </QueryForm>
      {q ? (
        <Paged<ApiHit> name={name} path="search" query={{ q, host }} size={10} empty={none}>
          {(hits) => <ol class="hits">{hits.map(hitOf)}</ol>}
        </Paged>
      ) : (
        <Empty title="Search the text of every page">Put a phrase in "quotes".</Empty>
      )}
    </Card>
  );
}
