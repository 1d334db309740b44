// What a link's attributes say of it beyond its address.

/** A browser would not simply request the link: it would ask first, or use another method than GET. */
export interface Caution {
  readonly kind: 'confirm' | 'method';
  /** The attribute that says so. */
  readonly attribute: string;
}

/** Every tag with a caution matches this, so the attributes of the others need not be read. */
export const CAUTION_HINT = /confirm|method|submit\(|-(?:post|put|patch|delete)\s*=/i;

/** `data-method` and its like in Rails, Turbo, Yii, Phoenix, Unpoly and ASP.NET. */
const METHOD = /^(?:data-)?(?:(?:turbo|up|ajax|request|http|link)-)?method$/;
/** htmx, Jenkins and Magento. */
const NAMED_METHOD = /^(?:(?:data-)?hx-(?:post|put|patch|delete)|data-(?:task-)?post)$/;
const CONFIRM = /(?:^|[-:])confirm(?:ation)?(?:$|-)/;
/** Attributes by whose value a script finds the links that need a dialog. */
const MARKER = /^(?:class|data-(?:bs-)?(?:toggle|modal|action|controller))$/;

function kindOf(name: string, value: string): Caution['kind'] | undefined {
  if (value === 'false') return undefined;
  if (METHOD.test(name)) return /^\s*(?:post|put|patch|delete)\s*$/i.test(value) ? 'method' : undefined;
  if (NAMED_METHOD.test(name)) return /^\d+$/.test(value) ? undefined : 'method';
  if (CONFIRM.test(name)) return 'confirm';
  if (MARKER.test(name))
    return /(?:^|\s|js-|needs?-)confirm(?:ation)?(?:-link|-delete)?(?:$|\s)/.test(value) ? 'confirm' : undefined;
  if (name !== 'onclick') return undefined;
  if (value.includes('.submit(')) return 'method';
  return /confirm\w{0,40}\s*\(/i.test(value) ? 'confirm' : undefined;
}

/** Another method counts before a question, since a GET of the same URL is then not what is asked about. */
export function cautionOf(attributes: Iterable<readonly [name: string, value: string]>): Caution | undefined {
  let caution: Caution | undefined;
  for (const [name, value] of attributes) {
    const kind = kindOf(name, value);
    if (kind && caution?.kind !== 'method') caution = { kind, attribute: structuredClone(name) };
  }
  return caution;
}

/** Of two links to one URL. A question always stands, but a plain link shows that a GET of the URL is a page. */
export function jointCaution(first: Caution | undefined, second: Caution | undefined): Caution | undefined {
  if (first?.kind === 'confirm') return first;
  if (second?.kind === 'confirm') return second;
  return second && first;
}
