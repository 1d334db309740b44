import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Card } from '../parts/blocks.tsx';
import { Form, Input, pick, valuesOf } from '../parts/form.tsx';
import { ReplayButton } from '../parts/replay.tsx';
import { DownloadResult, useDownload } from './download.tsx';
import type { FolderProps } from './view.ts';

export function Export({ name, about: { formats, formatOptions, exportOptions } }: FolderProps): VNode {
  const download = useDownload(name);
  const { action, ending } = download;
  const [format, setFormat] = useState('jsonl');
  const fields = pick(exportOptions, formatOptions[format] ?? []);
  useEffect(() => {
    if (ending || action.error?.mistakes.length === 0)
      document.querySelector('.result')?.scrollIntoView({ block: 'nearest' });
  }, [ending?.summary.join(), action.error]);
  const inputs = (areSwitches: boolean): VNode[] =>
    fields
      .filter(({ kind }) => (kind === 'switch') === areSwitches)
      .map((field) => <Input key={field.key} field={field} error={action.error} />);
  return (
    <Form onSubmit={(form) => download.start({ format, ...valuesOf(fields, form) })} error={action.error}>
      <Card title="Export">
        <div class="formats" role="radiogroup" aria-label="Format">
          {Object.entries(formats).map(([each, description]) => (
            <label key={each}>
              <input
                type="radio"
                name="format"
                value={each}
                checked={each === format}
                onInput={() => setFormat(each)}
              />
              <b>{each}</b>
              <small>{description}</small>
            </label>
          ))}
        </div>
        <p class="help">
          A format that is a folder comes as a zip file.
          {fields.length === 0 && ` ${format} is always whole, and has no filters.`}
        </p>
      </Card>
      {fields.length > 0 && (
        <details class="card">
          <summary>Filters and options for {format}</summary>
          <div class="fields">{inputs(true)}</div>
          <div class="fields">{inputs(false)}</div>
        </details>
      )}
      <DownloadResult download={download} />
      <div class="row sticky">
        <button type="submit" class="primary" aria-busy={action.isBusy}>
          {action.isBusy ? 'Preparing…' : 'Download'}
        </button>
        <ReplayButton name={name} />
      </div>
    </Form>
  );
}
