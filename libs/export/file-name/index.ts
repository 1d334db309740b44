/** The name for one stored page that is saved alone. */
import type { PageRecord } from '../../model/index.ts';
import { downloadName } from '../download-name.ts';
import { ANY_EXTENSION, extensionOf } from '../files.ts';
import { pathPartsOf, safeName } from '../names.ts';

const stemOf = (name: string): string => safeName(name.replace(ANY_EXTENSION, '')) || 'page';

export const stemOfUrl = (url: string): string => stemOf(pathPartsOf(url).leaf);

/** By the name that the server gave it, or else by its URL, with an extension that fits its media type. */
export function bodyFileName(
  { url, contentType }: PageRecord,
  headers: ReadonlyMap<string, readonly string[]>,
): string {
  const name = downloadName(headers) ?? pathPartsOf(url).leaf;
  return stemOf(name) + extensionOf(contentType, name, true);
}
