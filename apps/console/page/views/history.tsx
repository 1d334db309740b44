import type { VNode } from 'preact';
import type { ApiPageHistory } from '../../change-schemas.ts';
import { linkWith, useAddress } from '../address.ts';
import { crawlPath } from '../api.ts';
import { useLoad } from '../loading.ts';
import { Await, Facts } from '../parts/blocks.tsx';
import { ChangeBadge, Diff, When } from '../parts/diff.tsx';
import { formatSize, OutcomeBadge } from '../parts/labels.tsx';

const PAGE_SIZE = 10;
const REFRESH_MS = 3000;

const FINDINGS = {
  changed: 'it had changed',
  unchanged: 'it had not changed',
  unconfirmed: 'it seemed gone or moved, which the next visit will settle',
  trouble: 'it could not be told whether it has changed',
};

function Visits({ nextVisit }: ApiPageHistory): VNode {
  if (!nextVisit) return <p class="muted">This page is on no schedule, and will not be visited again.</p>;
  const { visitedAt, found, detail, dueAt, isQueued } = nextVisit;
  const planned = dueAt ? <When time={dueAt} /> : 'not planned yet';
  return (
    <Facts
      rows={[
        [
          'Last visit',
          [<When key="when" time={visitedAt} />, found && `, when ${FINDINGS[found]}`, detail && ` (${detail})`],
        ],
        ['Next due', isQueued ? 'now, and it is queued' : planned],
      ]}
    />
  );
}

function Version({ record, diff, isFirst }: ApiPageHistory['versions'][number] & { isFirst: boolean }): VNode {
  return (
    <li>
      <header>
        <ChangeBadge change={record.change ?? (isFirst ? 'first' : 'stored')} />
        <span>
          <OutcomeBadge {...record} /> <span class="muted">{formatSize(record.bytes)}</span>
        </span>
        {record.fetchedAt && <When time={record.fetchedAt} />}
      </header>
      {!isFirst && <Diff diff={diff} />}
    </li>
  );
}

/** A page's versions, newest first, and when it is next due. */
export function VersionList({ name, url }: { name: string; url: string }): VNode {
  const offset = Number(useAddress().query.offset) || 0;
  const loaded = useLoad<ApiPageHistory>(
    crawlPath(name, 'page/history', { url, offset, limit: PAGE_SIZE }),
    REFRESH_MS,
  );
  const step = (text: string, to: number): VNode => (
    <a class="button" href={linkWith({ offset: Math.max(0, to) })}>
      {text}
    </a>
  );
  return (
    <Await loaded={loaded}>
      {(history) => (
        <>
          <Visits {...history} />
          <ol class="versions">
            {history.versions.map((version, at) => (
              <Version key={version.record.fetchedAt} {...version} isFirst={offset + at === history.total - 1} />
            ))}
          </ol>
          {history.total > PAGE_SIZE && (
            <nav class="pager" aria-label="Pages of the list">
              <span>{`${offset + 1} to ${offset + history.versions.length} of ${history.total}`}</span>
              {offset > 0 && step('Newer', offset - PAGE_SIZE)}
              {offset + PAGE_SIZE < history.total && step('Older', offset + PAGE_SIZE)}
            </nav>
          )}
        </>
      )}
    </Await>
  );
}
