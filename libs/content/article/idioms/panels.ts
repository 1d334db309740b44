// Tabs and folded answers: each panel is shown, under its label.
import { classOf, createElement, elementsOf, holds, recast, reveal } from '../elements.ts';
import { isHeading, type PageElement } from '../tags.ts';
import { collapse, rawTextOf } from '../text.ts';

const FOLD_CLASS = /accordion|faq|collaps|disclosure/i;

const roleOf = ({ attributes }: PageElement): string | undefined => attributes.role;

const tabsIn = (element: PageElement): PageElement[] =>
  elementsOf(element).flatMap((child) => (roleOf(child) === 'tab' ? [child] : tabsIn(child)));

function showUnder(label: PageElement, panel: PageElement): void {
  const text = collapse(rawTextOf(label));
  if (text) panel.children.unshift(createElement('summary', panel, [text]));
  recast(label, 'span', []);
}

/** Tabs that need no script: a strip of radio buttons with their labels, and then a block of as many panels. */
export function rewriteLabelledTabs(strip: PageElement, next: PageElement | undefined): void {
  const parts = elementsOf(strip).filter(({ tag }) => tag !== 'input');
  const panels = next ? elementsOf(next) : [];
  if (parts.length !== panels.length || !parts.every(({ tag }) => tag === 'label')) return;
  for (const [at, panel] of panels.entries()) {
    reveal(panel);
    showUnder(parts[at] as PageElement, panel);
  }
}

/** Pairs the controls of one page with the panels that follow them. It is shown every element, in the page's order. */
export class Panels {
  /** The tabs of the latest list that have no panel yet, last first. */
  waitingTabs: PageElement[] = [];
  private readonly tabsById = new Map<string, PageElement>();
  /** By the id of what they control, until that is met. */
  private readonly controls = new Map<string, PageElement>();

  visit(element: PageElement, classes: string): void {
    const { tag, attributes } = element;
    const role = roleOf(element);
    const id = attributes.id;
    const control = id === undefined ? undefined : this.controls.get(id);
    if (id !== undefined) this.controls.delete(id);
    if (role === 'tablist') this.waitingTabs = tabsIn(element).reverse();
    else if (role === 'tabpanel' || classes.includes('tab-pane')) this.showTab(element, control);
    else if (control && roleOf(control) !== 'tab' && isAnswerTo(control, element)) unfold(control, element);
    if (role === 'tab' && id) this.tabsById.set(id, element);
    if (role !== 'tab' && tag !== 'button') return;
    const target = attributes.get('aria-controls') ?? attributes.get('data-bs-target')?.slice(1);
    if (target && !attributes.has('aria-haspopup')) this.controls.set(target, element);
  }

  private showTab(panel: PageElement, control: PageElement | undefined): void {
    const inOrder = this.waitingTabs.pop();
    const tab = this.tabsById.get(panel.attributes.get('aria-labelledby') ?? '') ?? control ?? inOrder;
    reveal(panel);
    if (tab) showUnder(tab, panel);
  }
}

/** Tells a question from the button of a menu. */
const isQuestion = (button: PageElement): boolean =>
  isHeading(button.parent?.tag ?? '') ||
  button.parent?.tag === 'dt' ||
  FOLD_CLASS.test(classOf(button)) ||
  /[?？]$/.test(rawTextOf(button).trim());

const isAnswerTo = (button: PageElement, panel: PageElement): boolean =>
  button.tag === 'button' &&
  (isQuestion(button) || roleOf(panel) === 'region' || elementsOf(panel).some(({ tag }) => tag === 'p'));

function unfold(button: PageElement, panel: PageElement): void {
  const isInHeading = isHeading(button.parent?.tag ?? '');
  recast(button, isInHeading || holds(button, ({ tag }) => isHeading(tag)) ? 'span' : 'summary', button.children);
  reveal(panel);
}

/** The element's children, with its blocks and links turned into plain words. */
function inOneLine(element: PageElement): PageElement['children'] {
  for (const child of elementsOf(element)) {
    const children = inOneLine(child);
    if (child.block || child.tag === 'a') recast(child, 'span', [' ', ...children, ' ']);
  }
  return element.children;
}

/** Unfolds the block after a question that names no panel. `opener` is the button, or a heading that holds it. */
export function rewriteFold(opener: PageElement, next: PageElement | undefined): void {
  const button = opener.tag === 'button' ? opener : elementsOf(opener).find(({ tag }) => tag === 'button');
  if (!button || button.attributes.has('aria-haspopup')) return;
  // A button that holds a link is a row of a list, which unfolds in place.
  const isRow = button === opener && button.attributes.has('aria-expanded') && holds(button, ({ tag }) => tag === 'a');
  if (isRow) recast(button, 'summary', inOneLine(button));
  if (isRow || !next?.block) return;
  const isFold = button.attributes.has('aria-expanded') || FOLD_CLASS.test(classOf(button));
  if (isFold && !button.attributes.has('aria-controls') && isQuestion(button)) unfold(button, next);
}
