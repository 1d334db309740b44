// What every view is laid out with.
import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { ActionState, LoadState } from '../loading.ts';

interface Parent {
  readonly children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Weft`;
  }, [title]);
}

export function Heading({ title, children }: Parent & { title: string }): VNode {
  useTitle(title);
  return (
    <div class="heading">
      <h1 tabIndex={-1}>{title}</h1>
      {children}
    </div>
  );
}

export function Card({ title, aside, children }: Parent & { title?: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <header>
          <h2 tabIndex={-1}>{title}</h2>
          {aside}
        </header>
      )}
      {children}
    </section>
  );
}

export const Empty = ({ title, children }: Parent & { title: string }): VNode => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <div>{children}</div>}
  </div>
);

export function Await<T>({
  loaded,
  children,
}: {
  loaded: LoadState<T>;
  children: (data: T) => ComponentChildren;
}): VNode {
  if (loaded.data !== undefined) return <>{children(loaded.data)}</>;
  if (loaded.error) return <Empty title="This cannot be shown">{loaded.error.message}</Empty>;
  return <div class="empty loading">Loading…</div>;
}

/** How an action went. Mistakes in the fields named by `shown` are already beside those. */
export function ActionResult({ action, shown = [] }: { action: ActionState; shown?: readonly string[] }): VNode {
  const { error, note } = action;
  const isShown =
    error?.mistakes.length && error.mistakes.every(({ field }) => shown.includes(field.split('.')[0] ?? ''));
  return (
    <span role="status" class={error ? 'mistake' : 'done'}>
      {isShown ? 'Mend what is marked above.' : (error?.message ?? note)}
    </span>
  );
}

export function Tabs({ label, tabs }: { label: string; tabs: [text: string, link: string, isOn: boolean][] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([text, link, isOn]) => (
        <a key={link} href={link} aria-current={isOn && 'page'}>
          {text}
        </a>
      ))}
    </nav>
  );
}

/** Names and values. One with no value is left out. */
export function Facts({ rows }: { rows: readonly (readonly [string, ComponentChildren])[] }): VNode {
  return (
    <dl class="facts">
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([name, value], at) => (
          <div key={at}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** The values of a repeatable option, each with a button that removes it. */
export function Chips({
  items,
  verb,
  onRemove,
}: {
  items: unknown;
  verb: string;
  onRemove: (item: string) => void;
}): VNode {
  return (
    <ul class="chips">
      {[items ?? []]
        .flat()
        .map(String)
        .map((item) => (
          <li key={item}>
            {item}
            <button type="button" class="quiet small" aria-label={`${verb} ${item}`} onClick={() => onRemove(item)}>
              ×
            </button>
          </li>
        ))}
    </ul>
  );
}
