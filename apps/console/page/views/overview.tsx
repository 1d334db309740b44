import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ApiIndex, ApiPoint, ApiRecord, ApiStatus } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath } from '../api.ts';
import { useFollowed } from '../loading.ts';
import { Await, Card, Empty } from '../parts/blocks.tsx';
import { Chart, type Line } from '../parts/chart.tsx';
import {
  ago,
  formatCount,
  formatDuration,
  formatRate,
  formatSize,
  formatTime,
  LinkToPage,
  OutcomeBadge,
  plural,
} from '../parts/labels.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { Notices } from './notices.tsx';
import { refreshMsOf, type ViewProps } from './view.ts';

const CHARTS: Record<string, readonly [Line, ...Line[]]> = {
  'Pages a second': [['fetched', 'fetched', 'accent']],
  Queue: [['queued', 'URLs', 'good']],
  'Errors a second': [
    ['failed', 'failed', 'bad'],
    ['answered4xx', '4xx', 'warn'],
  ],
};

function Tile(props: { label: string; value: string; link?: string; children?: ComponentChildren }): VNode {
  const Holder = props.link ? 'a' : 'div';
  return (
    <Holder class="card tile" href={props.link} data-tile={props.label}>
      <span>{props.label}</span>
      <strong>{props.value}</strong>
      <small>{props.children}</small>
    </Holder>
  );
}

function IndexTile({ name, status }: ViewProps): VNode {
  const { data, error } = useFollowed<ApiIndex>(crawlPath(name, 'index'), { everyMs: refreshMsOf(status, 2000) });
  if (!data?.enabled) {
    return (
      <Tile label="Index" value={data ? 'off' : '–'}>
        {data ? 'this crawl builds none' : error && 'cannot be read'}
      </Tile>
    );
  }
  const { lagBytes, logBytes } = data;
  const share = 1 - lagBytes / Math.max(1, logBytes);
  const progress = `${formatCount(Math.floor(share * status.fetched))} of ${plural(status.fetched, 'page')}`;
  return (
    <Tile label="Index" value={`${Math.floor(100 * share)}%`}>
      {lagBytes > 0 ? progress : 'up to date'}
    </Tile>
  );
}

function queueNote({ queued, active, spilled, backlog, hostsWaiting, waitingForBrowser }: ApiStatus): string {
  if (waitingForBrowser > 0) return `${formatCount(waitingForBrowser)} wait for a browser`;
  const hosts = `${backlog > 0 ? 'more than ' : ''}${plural(hostsWaiting, 'host')}`;
  if (spilled > 0) return `on ${hosts}, ${formatCount(spilled)} in files`;
  if (queued > 0) return `on ${hosts}`;
  return active > 0 ? 'being fetched' : 'nothing waits';
}

function Tiles(props: ViewProps): VNode {
  const { name, status } = props;
  const { state, fetched, queued, active, failed, skipped, reasons } = status;
  const [commonest] = Object.keys(reasons.skipped);
  const kinds = { rendered: status.rendered, unchanged: status.unchanged, ...status.unreadable };
  const rate = state === 'running' ? status.pagesPerSecond : fetched / Math.max(1, status.elapsedMs / 1000);
  return (
    <div class="tiles">
      <Tile label="Fetched" value={formatCount(fetched)}>
        {formatSize(status.bytes)} in {formatDuration(status.elapsedMs)}
        {Object.entries(kinds).map(([kind, count]) => count > 0 && `, ${formatCount(count)} ${kind}`)}
      </Tile>
      <Tile label="Queued" value={formatCount(queued + active)} link={linkTo(name, 'hosts')}>
        {queueNote(status)}
      </Tile>
      <Tile label="Pages/s" value={formatRate(rate)}>
        {state === 'running' ? `with ${plural(status.workers, 'worker')}` : 'on average'}
      </Tile>
      <Tile label="Failed" value={formatCount(failed)} link={linkTo(name, 'problems')}>
        4xx answers: {formatCount(status.answered4xx)}
      </Tile>
      <Tile label="Skipped" value={formatCount(skipped)} link={linkTo(name, 'problems', { reason: commonest })}>
        {commonest ? `most: ${commonest}` : 'none'}
      </Tile>
      <IndexTile {...props} />
    </div>
  );
}

function Charts({ name, status }: ViewProps): VNode {
  const history = useFollowed<ApiPoint[]>(crawlPath(name, 'history'), { everyMs: refreshMsOf(status, 2000) });
  const chartOf = (lines: readonly [Line, ...Line[]], points: ApiPoint[]): VNode => {
    if (points.some((point) => point[lines[0][0]] !== null)) return <Chart {...{ points, lines }} />;
    return (
      <div class="empty">{points.length > 0 ? 'Charted only while a console watches.' : 'Nothing to chart yet.'}</div>
    );
  };
  return (
    <div class="charts">
      {Object.entries(CHARTS).map(([title, lines]) => (
        <Card key={title} title={title}>
          <Await loaded={history}>{(points) => chartOf(lines, points)}</Await>
        </Card>
      ))}
    </div>
  );
}

function Tail({ name, status }: ViewProps): VNode {
  const [isHeld, setHeld] = useState(false);
  const latest = useFollowed<ApiRecord[]>(crawlPath(name, 'recent', { limit: 10 }), {
    everyMs: refreshMsOf(status, 1000),
  });
  const shown = useRef(latest);
  if (!isHeld) shown.current = latest;
  const columns: Column<ApiRecord>[] = [
    ['Time', ({ fetchedAt }) => fetchedAt && formatTime(fetchedAt), 'minor muted'],
    ['Status', (page) => <OutcomeBadge {...page} />],
    ['URL', ({ url }) => <LinkToPage {...{ name, url }} />, 'main'],
    ['Title', ({ title }) => <bdi class="clip">{title}</bdi>, 'minor'],
    ['Size', ({ bytes }) => formatSize(bytes), 'number minor'],
    ['Took', ({ ms }) => ms !== null && formatDuration(ms), 'number minor'],
  ];
  const hold = (
    <label class="check">
      <input type="checkbox" checked={isHeld} onChange={() => setHeld(!isHeld)} /> Hold still
    </label>
  );
  return (
    <Card title="Latest pages" aside={status.state === 'running' || isHeld ? hold : undefined}>
      <Await loaded={shown.current}>
        {(rows) => (
          <Table
            {...{ rows, columns }}
            keyOf={({ url, fetchedAt }) => fetchedAt + url}
            empty={<Empty title="No page yet" />}
          />
        )}
      </Await>
    </Card>
  );
}

const PROCESS_COLUMNS: Column<ApiStatus['processes'][number]>[] = [
  ['Role', ({ role }) => role],
  [
    'Process',
    ({ machine, pid, trouble }) => (
      <>
        <span class="url">{`${machine} · ${pid}`}</span>
        {trouble && <p class="mistake">{trouble}</p>}
      </>
    ),
    'main',
  ],
  ['Active hosts', ({ turns }) => turns, 'number minor'],
  ['Done', ({ done }) => done !== undefined && formatCount(done), 'number minor'],
  ['Pages/s', ({ pagesPerSecond }) => pagesPerSecond !== undefined && formatRate(pagesPerSecond), 'number'],
  ['Heartbeat', ({ lastBeatAt }) => ago(lastBeatAt), 'number'],
];

export function Overview(props: ViewProps): VNode {
  const { processes } = props.status;
  return (
    <>
      <Notices {...props} />
      <Tiles {...props} />
      <Charts {...props} />
      <Tail {...props} />
      <Card title="Workers">
        <Table
          rows={processes.toSorted((a, b) => b.role.localeCompare(a.role) || a.id.localeCompare(b.id))}
          columns={PROCESS_COLUMNS}
          keyOf={({ id }) => id}
          empty={<Empty title="No process serves this crawl now" />}
        />
      </Card>
    </>
  );
}
