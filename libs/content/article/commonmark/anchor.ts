import { elementsOf } from '../elements.ts';
import type { PageElement } from '../tags.ts';

/** DocBook puts this many wrappers between a section and its heading. */
const MAX_WRAPPERS = 4;
/** How far back an empty anchor is looked for, in nodes. */
const MAX_BEFORE = 4;

const idOf = ({ tag, attributes }: PageElement): string | undefined =>
  attributes.id || (tag === 'a' && attributes.get('name')) || undefined;

const isBlank = (node: PageElement | string): boolean =>
  typeof node === 'string' ? node.trim() === '' : node.children.length === 0;

function idWithin(element: PageElement): string | undefined {
  return idOf(element) ?? elementsOf(element).map(idWithin).find(Boolean);
}

/** The id of the section that the heading opens. */
function idAround(heading: PageElement): string | undefined {
  let inner = heading;
  for (let level = 0; level < MAX_WRAPPERS && inner.parent?.parent; level++) {
    if (inner.parent.children.slice(0, 20).find((node) => !isBlank(node)) !== inner) return undefined;
    inner = inner.parent;
    if (idOf(inner)) return idOf(inner);
  }
  return undefined;
}

/** The id that leads to a heading, which is at `place` among its parent's children. */
export function anchorOf(heading: PageElement, place: number): string | null {
  const before = heading.parent?.children.slice(Math.max(0, place - MAX_BEFORE), place) ?? [];
  const previous = before.findLast((node) => typeof node !== 'string' || !isBlank(node));
  const marker = typeof previous === 'object' && isBlank(previous) && previous.tag === 'a' ? previous : undefined;
  return idWithin(heading) ?? idAround(heading) ?? (marker && idOf(marker)) ?? null;
}
