import type { VNode } from 'preact';
import type { ApiExcludeChange, ApiOptions, ApiQueue, ApiQueueShape } from '../../schemas.ts';
import { go, linkWith } from '../address.ts';
import { crawlPath, send } from '../api.ts';
import { useAction, useFollowed, useLoad } from '../loading.ts';
import { ActionResult, Await, Card, Chips, Empty } from '../parts/blocks.tsx';
import { Form } from '../parts/form.tsx';
import { formatCount, LinkToPage, plural, readable } from '../parts/labels.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { OPTIONS_MS, type ViewProps } from './view.ts';

function Excludes({ name, query }: ViewProps): VNode {
  const action = useAction();
  const { data } = useLoad<ApiOptions>(crawlPath(name, 'options'), OPTIONS_MS);
  const change = (body: object) => send<ApiExcludeChange>('PATCH', crawlPath(name, 'excludes'), body);
  const submit = (values: FormData, form: HTMLFormElement) => {
    const pattern = String(values.get('pattern')).trim();
    if (values.get('step') === 'try') return go(linkWith({ match: pattern }));
    return action.run(async () => {
      const { dropped } = await change({ add: [pattern] });
      form.reset();
      go(linkWith({ match: '' }));
      return `Dropped ${plural(dropped, 'URL')}.`;
    });
  };
  const takeBack = (pattern: string) =>
    action.run(async () => `Queued ${plural((await change({ remove: [pattern] })).queued, 'excluded URL')}.`);
  return (
    <Card title="Excludes">
      <Form class="query" onSubmit={submit}>
        <input
          key={query.match}
          name="pattern"
          type="text"
          required
          defaultValue={query.match}
          placeholder="/calendar/*"
          aria-label="Pattern"
          spellcheck={false}
        />
        <button type="submit" name="step" value="try">
          Try
        </button>
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          Exclude
        </button>
      </Form>
      <p class="help">
        URLs that match are skipped, also those that already wait. Taking a pattern back queues them again.
      </p>
      <ActionResult action={action} />
      <Chips items={data?.options.exclude} verb="Take back" onRemove={takeBack} />
    </Card>
  );
}

function Shape({ name, host, shape, band, examples }: ApiQueueShape & { name: string }): VNode {
  return (
    <>
      <strong>{readable(host + shape)}</strong> {band !== 'normal' && <span class="badge">{band}</span>}
      <div class="holders">
        {examples.map((url) => (
          <LinkToPage key={url} name={name} url={url} />
        ))}
      </div>
    </>
  );
}

function Shapes({ name, query, queue }: ViewProps & { queue: ApiQueue }): VNode {
  const { shapes, isEstimate, inOtherShapes, onOtherHosts } = queue;
  // The rows move under the pointer, so a row only offers its pattern, with what that would drop.
  const offer = ({ host, shape, pattern }: ApiQueueShape) =>
    pattern && (
      <a
        class="button small"
        href={linkWith({ match: pattern })}
        aria-label={`Pick ${host}${shape}`}
        onClick={() => scrollTo(0, 0)}
      >
        Pick
      </a>
    );
  const columns: Column<ApiQueueShape>[] = [
    ['Shape and examples', (shape) => <Shape {...shape} name={name} />, 'main'],
    ['Waiting', ({ count }) => formatCount(count), 'number'],
    ['', offer],
  ];
  const notes = [
    isEstimate && 'The counts are estimates from a sample.',
    inOtherShapes > 0 && `Of other shapes: ${formatCount(inOtherShapes)}.`,
    onOtherHosts > 0 && `On other hosts: ${formatCount(onOtherHosts)}.`,
  ];
  const empty = <Empty title={query.match ? 'Nothing that waits was found to match' : 'Nothing waits'} />;
  return (
    <>
      <Table {...{ columns, empty }} rows={shapes} keyOf={({ host, shape, band }) => `${band} ${host}${shape}`} />
      <p class="help">{notes.filter(Boolean).join(' ')}</p>
    </>
  );
}

export function Queue(props: ViewProps): VNode {
  const { name, status, query } = props;
  const { host, match } = query;
  const loaded = useFollowed<ApiQueue>(crawlPath(name, 'queue', { host, match }), { followMs: 5000 });
  const showAll = (host || match) && <a href={linkWith({ host: '', match: '' })}>Show all</a>;
  return (
    <>
      <Excludes {...props} />
      <Card title={match ? 'What the pattern would drop' : `${plural(status.queued, 'URL')} waiting`} aside={showAll}>
        <Await loaded={loaded}>{(queue) => <Shapes {...props} queue={queue} />}</Await>
      </Card>
    </>
  );
}
