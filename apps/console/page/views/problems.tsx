import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiFailure, ApiLimit, ApiRecord } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath, send } from '../api.ts';
import { useAction } from '../loading.ts';
import { ActionResult, Card, Empty } from '../parts/blocks.tsx';
import { Bar, formatCount, LinkToPage, plural } from '../parts/labels.tsx';
import { type Column, Paged, Table } from '../parts/table.tsx';
import { LimitNotice } from './limit.tsx';
import { Traps } from './traps.tsx';
import type { ViewProps } from './view.ts';

type Row = ApiFailure | ApiRecord;

function Reasons({ name, about, query, counts }: ViewProps & { counts: Record<string, number> }): VNode {
  const most = Math.max(...Object.values(counts));
  return (
    <div class="reasons">
      {Object.entries(counts).map(([reason, count]) => (
        <a key={reason} href={linkTo(name, 'problems', { reason })} aria-current={reason === query.reason}>
          <b>{reason}</b>
          <span class="number">{formatCount(count)}</span>
          <small>{about.reasons[reason]}</small>
          <Bar share={count / most} />
        </a>
      ))}
    </div>
  );
}

interface RetryProps {
  readonly name: string;
  readonly reason?: string;
  readonly onRetry: () => void;
}

function Retry({ name, reason, onRetry }: RetryProps): VNode {
  const action = useAction();
  const retry = async (): Promise<string | undefined> => {
    const asked = { reason: reason && [reason] };
    const { queued, limit } = await send<{ queued: number; limit?: ApiLimit }>('POST', crawlPath(name, 'retry'), asked);
    onRetry();
    return limit ? undefined : `Queued ${plural(queued, 'URL')} again.`;
  };
  return (
    <div class="row">
      <ActionResult action={action} />
      <button type="button" aria-busy={action.isBusy} onClick={() => action.run(retry)}>
        {reason ? 'Retry these' : 'Retry all'}
      </button>
    </div>
  );
}

export function Problems(props: ViewProps): VNode {
  const { name, status, query } = props;
  const [hasRetried, setRetried] = useState(false);
  const onRetry = (): void => setRetried(true);
  const { failed, skipped } = status.reasons;
  const known = [...Object.keys(failed), ...Object.keys(skipped)];
  const reason = known.find((candidate) => candidate === query.reason) ?? known[0];
  const hasFailed = reason !== undefined && reason in failed;
  const shared = { ...props, query: { reason } };
  const columns: Column<Row>[] = [
    ['URL', ({ url }) => <LinkToPage {...{ name, url }} />, 'main'],
    ['Detail', ({ detail }) => <span class="clip">{detail}</span>, 'minor muted'],
    ['Linked from', ({ via }) => (via ? <LinkToPage name={name} url={via} /> : 'the seeds'), 'main minor'],
  ];
  return (
    <>
      {hasRetried && <LimitNotice name={name} waiting="The failed URLs are queued again" />}
      <div class="halves">
        <Card title="Failed" aside={status.failed > 0 && <Retry {...{ name, onRetry }} />}>
          {status.failed > 0 ? <Reasons {...shared} counts={failed} /> : <Empty title="Nothing has failed" />}
        </Card>
        <Card title="Skipped">
          {status.skipped > 0 ? <Reasons {...shared} counts={skipped} /> : <Empty title="Nothing was skipped" />}
        </Card>
      </div>
      {status.traps.length > 0 && <Traps {...props} />}
      {reason && (
        <Card
          title={`${hasFailed ? 'Failed' : 'Skipped'}: ${reason}`}
          aside={hasFailed && <Retry key={reason} {...{ name, reason, onRetry }} />}
        >
          <Paged<Row>
            name={name}
            path={hasFailed ? 'failures' : 'skips'}
            query={{ reason }}
            size={25}
            empty={<Empty title="No more URLs" />}
          >
            {(rows) => <Table {...{ rows, columns }} keyOf={({ url }, at) => `${at} ${url}`} />}
          </Paged>
        </Card>
      )}
    </>
  );
}
