import type { Extension, Step } from '../../pipeline/index.ts';
import { htmlOf } from './html-of.ts';
import { looksLikeShell } from './look.ts';

const markShell: Step = (visit) => {
  const html = htmlOf(visit);
  return html && looksLikeShell(html, visit.links.length) ? { record: { needsBrowser: true } } : undefined;
};

/** With rendering off, it marks the pages that look as if they need a browser. */
export const browserHints: Extension = { extract: [markShell] };
