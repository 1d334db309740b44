// The literal text that a regular expression needs, as globs, by which it can be indexed.
import { createRequire } from 'node:module';
import type { AST } from '@eslint-community/regexpp';

const MAX_GLOBS = 32;
const ANYTHING = ['*'];

function globsOfClass({ negate, elements }: AST.CharacterClass): string[] {
  const characters = elements.flatMap((each) => (each.type === 'Character' ? String.fromCharCode(each.value) : []));
  return !negate && characters.length === elements.length ? characters : ANYTHING;
}

function globsOfElement(element: AST.Element): string[] {
  switch (element.type) {
    case 'Character':
      return [String.fromCharCode(element.value)];
    case 'CharacterClass':
      return globsOfClass(element);
    case 'Group':
      return element.modifiers ? ANYTHING : globsOfAlternatives(element);
    case 'CapturingGroup':
      return globsOfAlternatives(element);
    case 'Quantifier':
      return element.min > 0 ? globsOfElement(element.element).map((glob) => `${glob}*`) : ANYTHING;
    case 'Assertion':
      return element.kind === 'lookahead' && !element.negate ? globsOfLookahead(element) : [''];
    default:
      return ANYTHING;
  }
}

/** What follows a lookahead overlaps it, so only one at the end of its sequence, and of the whole pattern, can count. */
function globsOfLookahead(lookahead: AST.LookaheadAssertion): string[] {
  const { parent } = lookahead;
  const isLast =
    parent.type === 'Alternative' && parent.parent.type === 'Pattern' && parent.elements.at(-1) === lookahead;
  return isLast ? globsOfAlternatives(lookahead) : [''];
}

function globsOfSequence({ elements }: AST.Alternative): string[] {
  let globs = [''];
  for (const choices of elements.map(globsOfElement)) {
    const endings = globs.length * choices.length > MAX_GLOBS ? ANYTHING : choices;
    globs = globs.flatMap((glob) => endings.map((ending) => glob + ending));
  }
  return globs;
}

const globsOfAlternatives = ({ alternatives }: Pick<AST.Pattern, 'alternatives'>): string[] =>
  alternatives.flatMap(globsOfSequence);

/** Every text that the expression matches is matched by one of these globs. Other texts may be too. */
export function outlineOf({ source }: RegExp): string[] {
  // Only a crawl with many expressions pays for loading the parser.
  const { RegExpParser }: typeof import('@eslint-community/regexpp') = createRequire(import.meta.url)(
    '@eslint-community/regexpp',
  );
  return globsOfAlternatives(new RegExpParser().parsePattern(source)).map((glob) => `*${glob}*`);
}
