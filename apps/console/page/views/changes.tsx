import type { VNode } from 'preact';
import type { ApiChange } from '../../change-schemas.ts';
import type { ApiStatus } from '../../schemas.ts';
import { linkTo, linkWith } from '../address.ts';
import { crawlPath } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Await, Card, Empty, Facts, Tabs } from '../parts/blocks.tsx';
import { ChangeBadge, Diff, When } from '../parts/diff.tsx';
import { formatCount, plural, readable } from '../parts/labels.tsx';
import type { FolderProps } from './view.ts';

const PAGE_SIZE = 20;
const REFRESH_MS = 2000;
const SPANS = { All: '', Hour: '1h', Day: '24h', Week: '7d' };

function Schedule({ status: { recrawl, webhook, state } }: { status: ApiStatus }): VNode | null {
  if (!recrawl) return null;
  const { scheduled, overdue, plannedPerDay, nextDueAt, visits } = recrawl;
  const nextDue = overdue > 0 ? `now, for ${plural(overdue, 'URL')}` : nextDueAt && <When time={nextDueAt} />;
  return (
    <>
      {webhook?.behind && <p class="notice">{webhook.behind}</p>}
      <Card title="Schedule">
        <Facts
          rows={[
            ['Watched', `${plural(scheduled, 'URL')}, with ${plural(plannedPerDay, 'visit')} a day`],
            ['Revisits so far', formatCount(visits)],
            ['Next due', state === 'running' ? nextDue : 'when the crawl goes on'],
            [
              'Webhook',
              webhook && `${plural(webhook.delivered, 'change')} delivered, ${formatCount(webhook.waiting)} waiting`,
            ],
          ]}
        />
      </Card>
    </>
  );
}

const Entry = ({ name, change: { at, url, title, change, diff } }: { name: string; change: ApiChange }): VNode => (
  <li>
    <header>
      <ChangeBadge change={change} />
      <a class="page-link" href={linkTo(name, 'page', { url, tab: 'history' })} title={url}>
        {title && <bdi class="title">{title}</bdi>}
        <span class={title ? 'url under' : 'url'}>{readable(url)}</span>
      </a>
      <When time={at} />
    </header>
    <Diff diff={diff} />
  </li>
);

function NoChanges({ status, isNarrowed }: { status: ApiStatus | undefined; isNarrowed: boolean }): VNode {
  if (isNarrowed) return <Empty title="No change in that time" />;
  if (!status || status.recrawl)
    return <Empty title="No change so far">Pages that are added, change or go are listed here.</Empty>;
  return (
    <Empty title="This crawl visits each page once">
      To watch a site, start a crawl with Recrawl set to auto, or to an interval such as 1d.
    </Empty>
  );
}

/** It pages by cursor, so that changes which arrive meanwhile shift nothing. */
export function Changes({ name, query: { since = '', before } }: FolderProps): VNode {
  const status = useLoad<ApiStatus>(crawlPath(name), REFRESH_MS).data;
  const loaded = useLoad<ApiChange[]>(
    crawlPath(name, 'changes', { since, before, order: 'newest', limit: PAGE_SIZE + 1 }),
    before ? undefined : REFRESH_MS,
  );
  const step = (text: string, cursor: number | undefined): VNode => (
    <a class="button" href={linkWith({ before: cursor })} onClick={() => scrollTo(0, 0)}>
      {text}
    </a>
  );
  const list = (changes: ApiChange[]): VNode => (
    <>
      {changes.length === 0 && <NoChanges status={status} isNarrowed={Boolean(since || before)} />}
      <ol class="versions">
        {changes.slice(0, PAGE_SIZE).map((change) => (
          <Entry key={change.cursor} {...{ name, change }} />
        ))}
      </ol>
      {(before || changes.length > PAGE_SIZE) && (
        <nav class="pager" aria-label="Pages of the list">
          <span />
          {before && step('Newest', undefined)}
          {changes.length > PAGE_SIZE && step('Older', changes[PAGE_SIZE - 1]?.cursor)}
        </nav>
      )}
    </>
  );
  const spans = (
    <Tabs
      label="Since when"
      tabs={Object.entries(SPANS).map(([text, span]) => [
        text,
        linkTo(name, 'changes', { since: span }),
        span === since,
      ])}
    />
  );
  return (
    <>
      {status && <Schedule status={status} />}
      <Card title="Changes" aside={spans}>
        <Await loaded={loaded}>{list}</Await>
      </Card>
    </>
  );
}
