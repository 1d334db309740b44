import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { crawlPath, saveFile, send } from '../api.ts';
import { useAction, useLoad } from '../loading.ts';
import { ActionResult, Card } from '../parts/blocks.tsx';
import { Form, Input, valuesOf } from '../parts/form.tsx';
import type { FolderProps } from './view.ts';

export function Export({ name, about: { formats, exportOptions } }: FolderProps): VNode {
  const action = useAction();
  const [ticket, setTicket] = useState<string>();
  const ended = useLoad<{ summary: string[] }>(ticket && `exports/${ticket}`);
  const start = (form: FormData) =>
    action.run(async () => {
      const asked = { format: form.get('format'), ...valuesOf(exportOptions, form) };
      const started = await send<Record<'url' | 'fileName' | 'ticket', string>>(
        'POST',
        crawlPath(name, 'export'),
        asked,
      );
      saveFile(`.${started.url}`, started.fileName);
      setTicket(started.ticket);
      return `Downloading ${started.fileName}.`;
    });
  const inputs = (areSwitches: boolean): VNode[] =>
    exportOptions
      .filter(({ kind }) => (kind === 'switch') === areSwitches)
      .map((field) => <Input key={field.key} field={field} error={action.error} />);
  return (
    <Form onSubmit={start} error={action.error}>
      <Card title="Export">
        <div class="formats" role="radiogroup" aria-label="Format">
          {Object.entries(formats).map(([format, description], at) => (
            <label key={format}>
              <input type="radio" name="format" value={format} defaultChecked={at === 0} />
              <b>{format}</b>
              <small>{description}</small>
            </label>
          ))}
        </div>
        <p class="help">Each URL comes once. A format that is a folder comes as a zip file.</p>
      </Card>
      <details class="card">
        <summary>Filters and options</summary>
        <div class="fields">{inputs(true)}</div>
        <div class="fields">{inputs(false)}</div>
      </details>
      {ended.data && (
        <Card title="The last export">
          {ended.data.summary.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Card>
      )}
      <div class="row sticky">
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          {action.isBusy ? 'Preparing…' : 'Download'}
        </button>
        <ActionResult action={action} shown={exportOptions.map(({ key }) => key)} />
      </div>
    </Form>
  );
}
