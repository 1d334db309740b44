// MathML as TeX, for formulas that do not carry their source.
import { elementsOf } from '../elements.ts';
import { oneOf, type PageElement } from '../tags.ts';
import { collapse, rawTextOf } from '../text.ts';

const ACCENTS = new Map(
  Object.entries({
    '¯': 'bar',
    '‾': 'bar',
    '―': 'overline',
    '^': 'hat',
    ˆ: 'hat',
    '~': 'tilde',
    '→': 'vec',
    '˙': 'dot',
  }),
);
const isFunction = oneOf('sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan log ln exp lim max min det gcd');
const isUnshown = oneOf('annotation annotation-xml mphantom none mprescripts');

/** Leaves out the invisible operators, such as "times". */
const tokenOf = (element: PageElement): string =>
  collapse(rawTextOf(element))
    .replace(/[\u2061-\u2064]/g, '')
    .replace(/[\\{}$%#&_]/g, (char) => (char === '\\' ? '\\backslash ' : `\\${char}`));

function identifierOf(name: string): string {
  if (isFunction(name)) return `\\${name} `;
  return /^[a-z]{2,}$/i.test(name) ? `\\mathrm{${name}}` : name;
}

export function texOfMathml(element: PageElement): string {
  const { tag, attributes } = element;
  if (isUnshown(tag)) return '';
  if (tag === 'mi' || tag === 'mo') return identifierOf(tokenOf(element));
  if (tag === 'mtext' || tag === 'ms') return `\\text{${tokenOf(element)}}`;
  const parts = elementsOf(element).map(texOfMathml);
  if (parts.length === 0) return tokenOf(element);
  const [first = '', second = '', third = ''] = parts;
  const base = /^(?:.|\\[a-z]+ )$/u.test(first) ? first.trim() : `{${first}}`;
  switch (tag) {
    case 'mfrac':
      return `\\frac{${first}}{${second}}`;
    case 'msqrt':
      return `\\sqrt{${parts.join('')}}`;
    case 'mroot':
      return `\\sqrt[${second}]{${first}}`;
    case 'msup':
      return `${base}^{${second}}`;
    case 'msub':
    case 'munder':
      return `${base}_{${second}}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_{${second}}^{${third}}`;
    case 'mover':
      return ACCENTS.has(second) ? `\\${ACCENTS.get(second)}{${first}}` : `\\overset{${second}}{${first}}`;
    case 'mfenced':
      return `${attributes.get('open') ?? '('}${parts.join(',')}${attributes.get('close') ?? ')'}`;
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    default:
      return parts.join('');
  }
}
