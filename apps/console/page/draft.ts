// What was typed into a form comes back with Back. It is kept in memory alone, since it may hold secrets.
import { useLayoutEffect, useState } from 'preact/hooks';

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** By the id that an entry of the history has as its state: the value of each control, in their order. */
const drafts = new Map<string, (string | boolean)[]>();

const controlsOf = (form: Element | null): Control[] => [
  ...(form?.querySelectorAll<Control>('input, textarea, select') ?? []),
];
const isCheckbox = (control: Control): control is HTMLInputElement => control.type === 'checkbox';

/** Fills the view's form with what it held at this point of the history, and returns how to keep an edit. */
export function useDraft(): (form: HTMLFormElement) => void {
  const [id] = useState((): string => history.state?.draft ?? String(Math.random()));
  // The form's tabs add entries while it stays on the page.
  useLayoutEffect(() => history.replaceState({ draft: id }, ''));
  useLayoutEffect(() => {
    const controls = controlsOf(document.querySelector('main form'));
    for (const [at, value] of drafts.get(id)?.entries() ?? []) {
      Object.assign(controls[at] ?? {}, typeof value === 'boolean' ? { checked: value } : { value });
    }
  }, [id]);
  return (form) =>
    void drafts.set(
      id,
      controlsOf(form).map((control) => (isCheckbox(control) ? control.checked : control.value)),
    );
}
