import type { VNode } from 'preact';
import type { ApiOptions } from '../../schemas.ts';
import { go } from '../address.ts';
import { crawlPath, read, send } from '../api.ts';
import { useAction, useLoad } from '../loading.ts';
import { ActionResult, Await, Card, Chips, Facts } from '../parts/blocks.tsx';
import { Form, Input, linesOf, pick } from '../parts/form.tsx';
import { plural } from '../parts/labels.tsx';
import { LimitNotice } from './limit.tsx';
import { Settings } from './settings.tsx';
import { OPTIONS_MS, type ViewProps } from './view.ts';

function AddSeeds({ name, about }: ViewProps): VNode {
  const action = useAction();
  const [field] = pick(about.options, ['seeds']);
  const add = (values: FormData, form: HTMLFormElement) =>
    action.run(async () => {
      const seeds = linesOf(values.get('seeds'));
      const { added } = await send<{ added: number }>('POST', crawlPath(name, 'seeds'), { seeds });
      form.reset();
      return `Added ${plural(added, 'new seed')}.`;
    });
  return (
    <Card title="Add seeds">
      <Form onSubmit={add} error={action.error}>
        {field && (
          <Input
            field={{ ...field, help: 'A finished crawl goes on with them, within its limits.' }}
            error={action.error}
          />
        )}
        <div class="row">
          <button type="submit" aria-busy={action.isBusy}>
            Add seeds
          </button>
          <ActionResult action={action} shown={['seeds']} />
        </div>
      </Form>
      <LimitNotice name={name} waiting={action.note && 'The seeds are queued'} />
    </Card>
  );
}

function Blocked({ name, options }: ViewProps & ApiOptions): VNode {
  const action = useAction();
  const change = (method: string, host: unknown) =>
    send(method, crawlPath(name, `blocked/${encodeURIComponent(String(host).trim())}`));
  const block = (values: FormData, form: HTMLFormElement) =>
    action.run(() => change('POST', values.get('host')).then(() => form.reset()));
  return (
    <Card title="Blocked hosts">
      <Form class="query" onSubmit={block}>
        <input name="host" type="text" required placeholder="site.example" aria-label="Host to block" />
        <button type="submit">Block</button>
      </Form>
      <p class="help">Its URLs are skipped, also those that already wait. Unblocking does not bring those back.</p>
      <ActionResult action={action} />
      <Chips items={options.block} verb="Unblock" onRemove={(host) => action.run(() => change('DELETE', host))} />
    </Card>
  );
}

function Delete({ name }: ViewProps): VNode {
  const action = useAction();
  const path = crawlPath(name, 'dependants');
  const warningFor = (dependants: readonly string[] = []): string =>
    dependants.length > 0
      ? `${name} is a baseline of ${dependants.join(', ')}, whose unchanged pages cannot be read without it. To keep them, first run weft detach on each.`
      : '';
  const warning = warningFor(useLoad<string[]>(path).data);
  const remove = async (): Promise<void> => {
    const question = `${warningFor(await read(path))}\n\nDelete the crawl ${name}, with every page that it has stored?`;
    if (!confirm(question.trim())) return;
    await send('DELETE', crawlPath(name));
    go('#/');
  };
  return (
    <Card title="Delete">
      <p class="help">This ends the crawl and removes its pages, its index and its queue. It cannot be undone.</p>
      {warning && <p class="notice">{warning}</p>}
      <div class="row">
        <button type="button" class="danger" aria-busy={action.isBusy} onClick={() => action.run(remove)}>
          Delete this crawl
        </button>
        <ActionResult action={action} />
      </div>
    </Card>
  );
}

export function Steer(props: ViewProps): VNode {
  const loaded = useLoad<ApiOptions>(crawlPath(props.name, 'options'), OPTIONS_MS);
  const fixedOf = ({ options, changeable }: ApiOptions) =>
    Object.entries(options)
      .filter(([key]) => !changeable.includes(key))
      .map(
        ([key, value]) =>
          [key, <code key={key}>{typeof value === 'string' ? value : JSON.stringify(value)}</code>] as const,
      );
  return (
    <Await loaded={loaded}>
      {(data) => (
        <>
          <div class="halves">
            <AddSeeds {...props} />
            <Blocked {...props} {...data} />
          </div>
          <Settings {...props} current={data} />
          <div class="halves">
            <Card title="Other options">
              <Facts rows={fixedOf(data)} />
            </Card>
            <Delete {...props} />
          </div>
        </>
      )}
    </Await>
  );
}
