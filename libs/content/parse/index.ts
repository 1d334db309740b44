// Reads fetched bytes as a browser does. Pure, synchronous, and linear in the size of any input.

export { canonicalOf } from './canonical.ts';
export type { Caution } from './caution.ts';
export { readCss } from './css.ts';
export { type RobotsDirectives, refreshTarget, robotsDirectives } from './directives.ts';
export { decodeText, type Encoding, sniffEncoding } from './encoding.ts';
export { type HtmlPage, type PageAnchors, readAnchors, readHtml } from './html.ts';
export type { FragmentLink, PageLink } from './links.ts';
export { isHtml, mediaTypeOf } from './media-type.ts';
