import { isSuccess } from '../../model/index.ts';
import type { Visit } from '../../pipeline/index.ts';

/** The HTML of a visit that a browser could show as a page. */
export function htmlOf({ entry, response, content, record }: Visit): Buffer | undefined {
  const isPage = entry.kind === undefined || entry.kind === 'seed';
  return isPage && response && isSuccess(response) && record.contentType === 'text/html' ? content : undefined;
}
