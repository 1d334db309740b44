// Some pages put their headline and opening words before the region that they mark as the main one.
import { type Box, isMostlyLinks } from './measure.ts';

/** The prose of one sentence of about ten words. A site's motto is mostly shorter. */
const LEAST_PROSE = 30;

export interface Introduction {
  /** The nearest block around both it and the main region. */
  readonly root: Box;
  readonly parts: readonly Box[];
  /** All else in `root` that is outside the main region. */
  readonly others: readonly Box[];
}

const pathTo = (box: Box): Box[] => (box.parent ? [...pathTo(box.parent), box] : [box]);

/** The blocks from `headline` to `main`, if they have prose and no other heading. */
export function findIntroduction(headline: Box, main: Box): Introduction | undefined {
  const toHeadline = pathTo(headline);
  const toMain = pathTo(main);
  const fork = toMain.findIndex((box, depth) => box !== toHeadline[depth]);
  const first = toHeadline[fork];
  const end = toMain[fork];
  const root = end?.parent;
  if (!first || !end || !root || toHeadline.slice(fork).some((box) => box.isFurniture)) return undefined;
  const between = root.children.slice(root.children.indexOf(first), root.children.indexOf(end));
  const parts = between.filter((box) => !box.isFurniture && !isMostlyLinks(box));
  const sumOf = (key: 'prose' | 'headings'): number => parts.reduce((sum, box) => sum + box[key], 0);
  if (sumOf('headings') !== 1 || sumOf('prose') - headline.prose < LEAST_PROSE) return undefined;
  const kept = new Set([...parts, ...toMain]);
  const others = toMain.slice(fork - 1, -1).flatMap(({ children }) => children.filter((box) => !kept.has(box)));
  return { root, parts, others };
}
