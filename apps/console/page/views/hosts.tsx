import type { VNode } from 'preact';
import type { ApiHost } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath, send } from '../api.ts';
import { useAction } from '../loading.ts';
import { ActionResult, Card, Empty } from '../parts/blocks.tsx';
import { QueryForm } from '../parts/form.tsx';
import { formatCount, formatDuration, plural } from '../parts/labels.tsx';
import { type Column, Paged, Table } from '../parts/table.tsx';
import { LimitNotice } from './limit.tsx';
import { refreshMsOf, type ViewProps } from './view.ts';

function Wait({ waitsFor, detail, until }: ApiHost): VNode {
  const waitMs = until ? Date.parse(until) - Date.now() : 0;
  return (
    <>
      <span class={waitsFor === 'back-off' || waitsFor === 'retry' ? 'badge warn' : 'badge brief'}>{waitsFor}</span>{' '}
      <span class="minor">
        {detail.replace(/(^| )--/, '$1')}
        {waitMs >= 1000 && `; next in ${formatDuration(waitMs)}`}
      </span>
    </>
  );
}

export function Hosts({ name, status, query }: ViewProps): VNode {
  const action = useAction();
  // The rows move under the pointer, so the host is named again before its queue is dropped.
  const block = ({ host, queued }: ApiHost) =>
    confirm(`Block ${host}, and skip its ${plural(queued, 'waiting URL')}? Unblocking does not bring them back.`) &&
    action.run(() =>
      send('POST', crawlPath(name, `blocked/${encodeURIComponent(host)}`)).then(
        () => `Blocked ${host}. Its URLs are skipped.`,
      ),
    );
  const columns: Column<ApiHost>[] = [
    ['Host', ({ host }) => <span class="url">{host}</span>, 'main'],
    ['Queued', ({ host, queued }) => <a href={linkTo(name, 'queue', { host })}>{formatCount(queued)}</a>, 'number'],
    ['Pace', ({ gapMs }) => formatDuration(gapMs), 'number minor'],
    ['Response', ({ responseMs }) => (responseMs === null ? '–' : formatDuration(responseMs)), 'number minor'],
    ['Waits for', (host) => <Wait {...host} />, 'wide'],
    [
      '',
      (host) => (
        <button type="button" class="small" aria-label={`Block ${host.host}`} onClick={() => block(host)}>
          Block
        </button>
      ),
    ],
  ];
  const empty = <Empty title={query.host ? 'Nothing waits for that host' : 'No host has URLs waiting'} />;
  const find = (
    <QueryForm>
      <input
        key={query.host}
        name="host"
        type="search"
        defaultValue={query.host}
        placeholder="site.example"
        aria-label="Host"
      />
      <button type="submit">Find</button>
    </QueryForm>
  );
  return (
    <>
      <LimitNotice name={name} />
      <Card title={`${plural(status.hostsWaiting, 'host')} with a queue`} aside={find}>
        <ActionResult action={action} />
        <Paged<ApiHost>
          {...{ name, empty }}
          path="hosts"
          query={{ host: query.host }}
          everyMs={refreshMsOf(status, 2000)}
        >
          {(rows) => <Table {...{ rows, columns }} keyOf={({ host }) => host} />}
        </Paged>
        <p class="help">A block is no pause: the host's URLs are skipped, also those that already wait.</p>
      </Card>
    </>
  );
}
