// The options that can change while a crawl runs. A field follows the crawl until it is edited, and only edits are sent.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiField, ApiOptions } from '../../schemas.ts';
import { ApiError, crawlPath, read, send } from '../api.ts';
import { useAction } from '../loading.ts';
import { ActionResult, Card } from '../parts/blocks.tsx';
import { Form, Input, linesOf, pick, valuesOf } from '../parts/form.tsx';
import type { ViewProps } from './view.ts';

/** By key, the value that each edited field had when the editing began. */
type Edited = Readonly<Record<string, unknown>>;

const textOf = ({ default: usual }: ApiField, value: unknown): string =>
  linesOf([value ?? []].flat().join('\n')).join(', ') || (usual ?? '');

function conflictOver(fields: readonly ApiField[], latest: ApiOptions): ApiError {
  const mistakes = fields.map((field) => ({
    field: field.key,
    message: `This was changed elsewhere, to ${textOf(field, latest.options[field.key]) || 'nothing'}. Save again to replace that.`,
  }));
  return new ApiError(409, { error: 'The options were changed elsewhere.', mistakes });
}

export function Settings({ name, about, current }: ViewProps & { current: ApiOptions }): VNode {
  const action = useAction();
  const [edited, setEdited] = useState<Edited>({});
  const [seen, setSeen] = useState<Edited>({});
  const path = crawlPath(name, 'options');
  const fields = pick(about.options, current.changeable).filter(({ key }) => key !== 'block' && key !== 'exclude');
  const shown = { ...current.options, ...edited };
  const differing = (values: Edited, others: Edited): ApiField[] =>
    fields.filter((field) => textOf(field, values[field.key]) !== textOf(field, others[field.key]));

  const noteEdits = (form: HTMLFormElement): void => {
    const keys = differing(valuesOf(fields, new FormData(form)), shown).map(({ key }) => key);
    setEdited({ ...Object.fromEntries(keys.map((key) => [key, shown[key]])), ...edited });
    action.dropNote();
  };
  const save = (form: FormData) =>
    action.run(async () => {
      const typed = valuesOf(fields, form);
      const known = { ...shown, ...seen };
      const changed = differing(typed, known).filter(({ key }) => key in edited);
      const latest = await read<ApiOptions>(path);
      const contested = differing(latest.options, known).filter((field) => changed.includes(field));
      setSeen({ ...seen, ...Object.fromEntries(contested.map(({ key }) => [key, latest.options[key]])) });
      if (contested.length > 0) throw conflictOver(contested, latest);
      const options = Object.fromEntries(changed.map((field) => [field.key, typed[field.key] ?? field.default ?? []]));
      if (changed.length > 0) await send('PATCH', path, { options, revision: latest.revision });
      setEdited({});
      setSeen({});
      return changed.length > 0 ? 'Saved.' : 'Nothing was changed.';
    });
  return (
    <Card title="Pace and limits">
      <Form onSubmit={save} onEdit={noteEdits} error={action.error}>
        <div class="fields">
          {fields.map((field) => (
            // A field is made anew when its value changes, so that it shows that.
            <Input
              key={`${field.key} ${shown[field.key]}`}
              field={field}
              value={shown[field.key]}
              error={action.error}
            />
          ))}
        </div>
        <div class="row">
          <button type="submit" class="primary" aria-busy={action.isBusy}>
            Save
          </button>
          <ActionResult action={action} shown={current.changeable} />
        </div>
      </Form>
    </Card>
  );
}
