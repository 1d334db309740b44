// Forms are drawn from the server's option tables, and checked by the server alone.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import type { ApiField } from '../../schemas.ts';
import { go, linkWith } from '../address.ts';
import type { ApiError } from '../api.ts';
import { reloadAll } from '../loading.ts';
import { labelOf } from './labels.tsx';

interface FormProps {
  readonly onSubmit: (values: FormData, form: HTMLFormElement, button: HTMLElement | null) => unknown;
  /** When it changes, the first field with a mistake gets the focus. */
  readonly error?: ApiError | undefined;
  readonly class?: string;
  readonly onEdit?: (form: HTMLFormElement) => void;
  readonly children: ComponentChildren;
}

export function Form({ onSubmit, onEdit, error, children, class: kind = 'form' }: FormProps): VNode {
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const wrong = [...(element.current?.querySelectorAll<HTMLElement>('[aria-invalid=true]') ?? [])];
    for (const field of wrong) field.closest('details')?.setAttribute('open', '');
    wrong[0]?.focus();
  }, [error]);
  // A field named `remove` hides the form's method of that name, so it is the wrapper that gets removed.
  return (
    <div>
      <form
        ref={element}
        class={kind}
        onInput={(event) => onEdit?.(event.currentTarget)}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(new FormData(event.currentTarget, event.submitter), event.currentTarget, event.submitter);
        }}
      >
        {children}
      </form>
    </div>
  );
}

function ask(values: FormData): void {
  const before = location.hash;
  go(linkWith({ offset: 0, ...Object.fromEntries([...values].map(([key, value]) => [key, String(value).trim()])) }));
  if (location.hash === before) reloadAll();
}

/** A form whose fields are the view's query. The same question is asked anew. */
export const QueryForm = ({ children }: { children: ComponentChildren }): VNode => (
  <Form class="query" onSubmit={ask}>
    {children}
  </Form>
);

interface InputProps {
  readonly field: ApiField;
  readonly error?: ApiError | undefined;
  readonly value?: unknown;
  readonly placeholder?: string;
}

/** `HOST` gives "One host on each line". */
function listHint({ value }: ApiField): string {
  const word = /^[A-Z]+$/.exec(value ?? '')?.[0] ?? 'value';
  return `One ${word === 'URL' ? word : word.toLowerCase()} on each line`;
}

export function Input({ field, error, value, placeholder }: InputProps): VNode {
  const { key, kind, help, choices } = field;
  const id = useId();
  const mistakes = error?.mistakes.filter((mistake) => mistake.field.split('.')[0] === key) ?? [];
  const shared = { id, name: key, 'aria-invalid': mistakes.length > 0, 'aria-describedby': `${id}-help` };
  const typed = { ...shared, defaultValue: [value ?? []].flat().join('\n'), spellcheck: false };
  const controls = {
    switch: <input type="checkbox" {...shared} />,
    list: <textarea rows={key === 'seeds' ? 3 : 2} placeholder={placeholder ?? listHint(field)} {...typed} />,
    text: <input type="text" placeholder={placeholder ?? field.default ?? ''} autocomplete="off" {...typed} />,
    tree: null,
    choice: (
      <select {...shared}>
        <option value="">{field.default ?? 'default'}</option>
        {choices.map(
          (choice) =>
            choice !== field.default && (
              <option key={choice} selected={choice === value}>
                {choice}
              </option>
            ),
        )}
      </select>
    ),
  };
  return (
    <div class={`field ${kind}`}>
      <label class="label" for={id}>
        {labelOf(key)}
      </label>
      {controls[kind]}
      <div id={`${id}-help`}>
        {mistakes.slice(0, 5).map(({ message }) => (
          <p key={message} class="mistake">
            {message.replace(new RegExp(`^${key}\\S*: `), '')}
          </p>
        ))}
        {mistakes.length === 0 && <p class="help">{help}</p>}
      </div>
    </div>
  );
}

export const linesOf = (text: unknown): string[] =>
  String(text ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/** The fields that were filled in, as a crawl file would hold them. */
export function valuesOf(fields: readonly ApiField[], form: FormData): Record<string, unknown> {
  const entries = fields.flatMap(({ key, kind }): [string, unknown][] => {
    const lines = linesOf(form.get(key));
    const [first] = lines;
    if (first === undefined) return [];
    if (kind === 'list') return [[key, lines]];
    if (kind === 'switch') return [[key, true]];
    return [[key, /^[1-9]\d{0,14}$/.test(first) ? Number(first) : first]];
  });
  return Object.fromEntries(entries);
}

/** Those of the fields that have these keys, in the keys' order. */
export const pick = (fields: readonly ApiField[], keys: readonly string[]): ApiField[] =>
  keys.flatMap((key) => fields.filter((field) => field.key === key));
