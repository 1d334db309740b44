// What the HTML standard's tree construction needs to know of an element, as bits.

export const VOID = 1;
/** Its content is text. `noscript` is not among these, since Weft runs no scripts. */
export const RAW_TEXT = 2;
/** The end tag of an ordinary element does not reach past it. */
export const SPECIAL = 4;
/** No end tag reaches past it, but for those of tables and templates. */
export const SCOPE = 8;
export const FORMATTING = 16;
export const TABLE_PART = 32;
/** Its start tag ends SVG or MathML that was left open. */
export const ENDS_FOREIGN = 64;
/** After it, a `frameset` is ignored. */
export const ENDS_FRAMESETS = 128;
/** Its start tag closes an open `p`, and its text stands apart from the text around it. */
export const BLOCK = 256;
/** Never on the stack of open elements. */
export const ROOT = 512;

const BLOCKS = `address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search section summary ul xmp`;
export const RAW_TEXTS = 'iframe noembed noframes plaintext script style textarea title xmp';
const TABLE_PARTS = 'table caption colgroup tbody tfoot thead tr td th';

const TRAITS = new Map<string, number>();
for (const [trait, names] of [
  [VOID, 'area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr'],
  [RAW_TEXT, RAW_TEXTS],
  [SPECIAL, `${BLOCKS} ${TABLE_PARTS} applet button marquee noscript object select template`],
  [SCOPE, 'applet caption marquee object table td template th'],
  [FORMATTING, 'a b big code em font i nobr s small strike strong tt u'],
  [TABLE_PART, TABLE_PARTS],
  [
    ENDS_FOREIGN,
    `b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta
    nobr ol p pre ruby s small span strike strong sub sup table tt u ul var`,
  ],
  [
    ENDS_FRAMESETS,
    `applet area body br button dd dt embed hr iframe image img input keygen li listing marquee object pre select
    table template textarea wbr xmp`,
  ],
  [BLOCK, BLOCKS],
  [ROOT, 'html head body frameset'],
] as const) {
  for (const name of names.split(/\s+/)) TRAITS.set(name, (TRAITS.get(name) ?? 0) | trait);
}

export function traitsOf(name: string): number {
  return TRAITS.get(name) ?? 0;
}
