import type { VNode } from 'preact';
import { go } from '../address.ts';
import { crawlPath, send } from '../api.ts';
import { useAction, useLoad } from '../loading.ts';
import { ActionResult, Await, Card, Chips, Facts } from '../parts/blocks.tsx';
import { Form, Input, linesOf, pick, valuesOf } from '../parts/form.tsx';
import { plural } from '../parts/labels.tsx';
import type { ViewProps } from './view.ts';

interface Options {
  readonly options: Readonly<Record<string, unknown>>;
  readonly changeable: readonly string[];
}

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
        {field && <Input field={{ ...field, help: 'A finished crawl goes on with them.' }} error={action.error} />}
        <div class="row">
          <button type="submit" aria-busy={action.isBusy}>
            Add seeds
          </button>
          <ActionResult action={action} shown={['seeds']} />
        </div>
      </Form>
    </Card>
  );
}

function Blocked({ name, options }: ViewProps & Options): VNode {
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

function Settings({ name, about, options, changeable }: ViewProps & Options): VNode {
  const action = useAction();
  const fields = pick(about.options, changeable).filter(({ key }) => key !== 'block' && key !== 'exclude');
  const save = (form: FormData) =>
    action.run(async () => {
      const typed = valuesOf(fields, form);
      const wanted = fields.map((field) => [field.key, typed[field.key] ?? field.default ?? []] as const);
      const changed = wanted.filter(([key, value]) => String(value) !== String(options[key] ?? ''));
      if (changed.length === 0) return 'Nothing was changed.';
      await send('PATCH', crawlPath(name, 'options'), { options: Object.fromEntries(changed) });
      return 'Saved.';
    });
  return (
    <Card title="Pace and limits">
      <Form onSubmit={save} error={action.error}>
        <div class="fields">
          {fields.map((field) => (
            <Input key={field.key} field={field} value={options[field.key]} error={action.error} />
          ))}
        </div>
        <div class="row">
          <button type="submit" class="primary" aria-busy={action.isBusy}>
            Save
          </button>
          <ActionResult action={action} shown={changeable} />
        </div>
      </Form>
    </Card>
  );
}

function Delete({ name }: ViewProps): VNode {
  const action = useAction();
  const remove = () =>
    confirm(`Delete the crawl ${name}, with every page that it has stored?`) &&
    action.run(() => send('DELETE', crawlPath(name)).then(() => go('#/')));
  return (
    <Card title="Delete">
      <p class="help">This ends the crawl and removes its pages, its index and its queue. It cannot be undone.</p>
      <div class="row">
        <button type="button" class="danger" aria-busy={action.isBusy} onClick={remove}>
          Delete this crawl
        </button>
        <ActionResult action={action} />
      </div>
    </Card>
  );
}

export function Steer(props: ViewProps): VNode {
  const loaded = useLoad<Options>(crawlPath(props.name, 'options'));
  const fixedOf = ({ options, changeable }: Options) =>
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
          <Settings {...props} {...data} />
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
