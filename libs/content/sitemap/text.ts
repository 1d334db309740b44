import { type EntryReader, entryOf, isAbsolute, MAX_ADDRESS_LENGTH } from './entry.ts';

/** Reads a sitemap that has a URL on each line. A line counts once it has ended. */
export function textReader(url: string): EntryReader {
  let rest = '';
  return (text) => {
    const lines = (rest + text).split(/[\r\n]+/);
    rest = (lines.pop() ?? '').slice(0, MAX_ADDRESS_LENGTH + 1);
    return lines.filter(isAbsolute).flatMap((line) => entryOf(line, url, 'page'));
  };
}
