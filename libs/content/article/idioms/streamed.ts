// A server that streams a page, as React does, leaves a slot such as `<template id="B:0">`, sends the content later in
// `<div hidden id="S:0">`, and has a script move it.
import { elementsOf, recast, reveal } from '../elements.ts';
import type { PageElement } from '../tags.ts';

/** Content that would lie deeper stays where it is, so whatever walks the tree may still recurse. */
const MAX_DEPTH = 240;
const STREAM_ID = /^(.{0,40})([BPS]):([\da-f]+)$/;

interface Slot {
  readonly element: PageElement;
  /** What the page shows until the content has come. */
  readonly fallback: readonly (PageElement | string)[];
}

const heightOf = (element: PageElement): number =>
  elementsOf(element).reduce((height, child) => Math.max(height, heightOf(child) + 1), 1);

/** The nodes from `start` up to the `template` that ends a slot or begins the next. */
function fallbackFrom({ children }: PageElement, start: number): (PageElement | string)[] {
  let end = start;
  while (end < children.length && (children[end] as PageElement).tag !== 'template') end++;
  return children.slice(start, end);
}

/** Moves each streamed block of one page to its slot. It is shown every element with an id, in the page's order. */
export class StreamedBlocks {
  private readonly slots = new Map<string, Slot>();
  private readonly moves: { slot: Slot; block: PageElement }[] = [];

  visit(element: PageElement, id: string, place: number): void {
    const [, prefix, kind, number] = STREAM_ID.exec(id) ?? [];
    if (!kind || !element.parent) return;
    const key = `${prefix}${number}`;
    const slot = this.slots.get(key);
    if (kind !== 'S' && element.tag === 'template') {
      this.slots.set(key, { element, fallback: kind === 'B' ? fallbackFrom(element.parent, place + 1) : [] });
    } else if (kind === 'S' && element.attributes.hidden !== undefined) {
      reveal(element);
      if (slot) this.moves.push({ slot, block: element });
      this.slots.delete(key);
    }
  }

  move(): void {
    for (const { slot, block } of this.moves) {
      let depth = heightOf(block);
      for (let up = slot.element.parent; up; up = up.parent) depth++;
      if (depth > MAX_DEPTH) continue;
      recast(slot.element, 'div', block.children);
      block.children = [];
      for (const node of slot.fallback) if (typeof node !== 'string') recast(node, 'span', []);
    }
  }
}
