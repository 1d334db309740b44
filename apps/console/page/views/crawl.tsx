// What surrounds every view of one crawl: its state, its buttons and the way to the other views.
import type { FunctionComponent, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ApiStatus } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath, send } from '../api.ts';
import { type LoadState, useAction, useLoad, useProgress } from '../loading.ts';
import { ActionResult, Await, Empty, Heading } from '../parts/blocks.tsx';
import { StateBadge } from '../parts/labels.tsx';
import { BrokenLinks } from './broken-links.tsx';
import { Changes } from './changes.tsx';
import { Export } from './export.tsx';
import { LinkGraph } from './graph.tsx';
import { Hosts } from './hosts.tsx';
import { IndexNotice } from './index-notice.tsx';
import { Duplicates, Rank } from './lists.tsx';
import { Overview } from './overview.tsx';
import { PageView } from './page.tsx';
import { Problems } from './problems.tsx';
import { Queue } from './queue.tsx';
import { Search } from './search.tsx';
import { Steer } from './steer.tsx';
import type { FolderProps, ViewProps } from './view.ts';

type View = (props: FolderProps, loaded: LoadState<ApiStatus>) => VNode;

const ofCrawl =
  (Shown: FunctionComponent<ViewProps>): View =>
  (props, loaded) => <Await loaded={loaded}>{(status) => <Shown {...props} status={status} />}</Await>;

const ofFolder =
  (Shown: FunctionComponent<FolderProps>): View =>
  (props) => <Shown {...props} />;

const ofIndex =
  (Shown: FunctionComponent<FolderProps>): View =>
  (props, loaded) => (
    <>
      <IndexNotice {...props} status={loaded.data} />
      <Shown {...props} />
    </>
  );

const MENU: Record<string, [path: string, label: string, view: View][]> = {
  Watch: [
    ['', 'Overview', ofCrawl(Overview)],
    ['changes', 'Changes', ofFolder(Changes)],
    ['hosts', 'Hosts', ofCrawl(Hosts)],
    ['queue', 'Queue', ofCrawl(Queue)],
    ['problems', 'Failed and skipped', ofCrawl(Problems)],
  ],
  Steer: [
    ['steer', 'Seeds and settings', ofCrawl(Steer)],
    ['page', 'Look up a URL', ofFolder(PageView)],
  ],
  Explore: [
    ['search', 'Search', ofIndex(Search)],
    ['rank', 'Top pages', ofIndex(Rank)],
    ['duplicates', 'Duplicates', ofIndex(Duplicates)],
    ['broken-links', 'Broken links', ofFolder(BrokenLinks)],
    ['graph', 'Link graph', ofIndex(LinkGraph)],
    ['export', 'Export', ofFolder(Export)],
  ],
};

/** Each button keeps its place, so that a second click cannot land on the opposite one. */
function Controls({ name, state }: ApiStatus): VNode {
  const action = useAction();
  const button = (label: string, isUsable: boolean, kind?: string): VNode => (
    <button
      type="button"
      class={isUsable ? kind : undefined}
      aria-busy={isUsable && action.isBusy}
      aria-disabled={!isUsable}
      onClick={() => isUsable && action.run(() => send('POST', crawlPath(name, label.toLowerCase())))}
    >
      {label}
    </button>
  );
  return (
    <div class="row push">
      <ActionResult action={action} />
      {button('Resume', state !== 'running', 'primary')}
      {button('Pause', state === 'running')}
      {button('Stop', state !== 'stopped')}
    </div>
  );
}

const progressOf = ({ state, queued, fetched, reasons, processes }: ApiStatus): string =>
  JSON.stringify([state, queued, fetched, reasons, processes.length]);

/** While the crawl exists, a look that fails keeps the last status, so that no view loses what was typed into it. */
function useStatus(name: string): LoadState<ApiStatus> {
  const { data, error } = useLoad<ApiStatus>(crawlPath(name), 1000);
  const last = useRef(data);
  if (data || error?.status === 404) last.current = data;
  return { data: last.current, error };
}

export function CrawlFrame({ view, ...props }: FolderProps & { view: string }): VNode {
  const { name } = props;
  const loaded = useStatus(name);
  useProgress(loaded.data && progressOf(loaded.data));
  const [, , show] =
    Object.values(MENU)
      .flat()
      .find(([path]) => path === view) ?? [];
  useEffect(() => {
    document.querySelector('.menu [aria-current=page]')?.scrollIntoView({ inline: 'center', block: 'nearest' });
    scrollTo(0, 0);
  }, [view]);
  return (
    <div class="frame">
      <nav class="menu" aria-label="Views of the crawl">
        {Object.entries(MENU).map(([group, views]) => (
          <div key={group}>
            <p>{group}</p>
            {views.map(([path, label]) => (
              <a key={path} href={linkTo(name, path)} aria-current={path === view && 'page'}>
                {label}
              </a>
            ))}
          </div>
        ))}
      </nav>
      <main class="page">
        <Heading title={name}>
          <span role="status">{loaded.data && <StateBadge status={loaded.data} />}</span>
          {loaded.data && loaded.data.state !== 'finished' && <Controls {...loaded.data} />}
        </Heading>
        {loaded.data && loaded.error && !loaded.error.isOutage && (
          <p class="notice">What you see may be out of date. {loaded.error.message}</p>
        )}
        {show?.(props, loaded) ?? <Empty title="There is no such view" />}
      </main>
    </div>
  );
}
