import type { Selection } from '../../content/document/index.ts';

type Node = Selection[number]['children'][number];

const UNSEEN = /^(script|style|template)$/;
const BREAKING =
  /^(br|p|div|li|dd|dt|tr|td|th|h[1-6]|ul|ol|table|section|article|header|footer|blockquote|pre|option)$/;

/** The pieces of text that a reader sees: scripts are left out, and a space stands round each block. */
function piecesOf(nodes: readonly Node[], pieces: string[] = []): string[] {
  for (const node of nodes) {
    const name = 'attribs' in node ? node.name : '';
    if (node.nodeType === 3) pieces.push(node.data);
    else if ('children' in node && !UNSEEN.test(name)) {
      if (BREAKING.test(name)) pieces.push(' ');
      piecesOf(node.children, pieces);
      if (BREAKING.test(name)) pieces.push(' ');
    }
  }
  return pieces;
}

const joined = (pieces: readonly string[]): string => pieces.join('').replace(/\s+/g, ' ').trim();

export const tidyText = (element: Selection): string => joined(piecesOf(element[0]?.children ?? []));

/** The same, but the digits of two elements stay apart, so that `19<sup>99</sup>` is not read as 1999. */
export function numericText(element: Selection): string {
  const pieces = piecesOf(element[0]?.children ?? []);
  const followsDigit = (at: number): boolean => /\d/.test(pieces[at - 1]?.at(-1) ?? '');
  return joined(pieces.map((piece, at) => (/^\d/.test(piece) && followsDigit(at) ? ` ${piece}` : piece)));
}
