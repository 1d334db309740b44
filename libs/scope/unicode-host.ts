// People write `bücher.example`; URLs travel as `xn--bcher-kva.example`. A pattern may have either.
import { domainToUnicode } from 'node:url';
import { hostOf } from '../model/index.ts';

/** The URL, and if its host is an international name, the URL with that in Unicode. */
export function hostSpellings(url: string): string[] {
  const host = url.includes('xn--') ? hostOf(url) : '';
  const unicode = host && domainToUnicode(host);
  return unicode && unicode !== host ? [url, url.replace(host, () => unicode)] : [url];
}

/** The pattern with its scheme and host as a URL's are written: lower case, composed, and with plain dots. */
export const withFoldedHost = (pattern: string): string =>
  pattern.replace(/^[a-z*]+:\/\/(?:\*\.)?[^*/?:]*/i, (start) =>
    start.normalize('NFKC').toLowerCase().replaceAll('。', '.'),
  );
