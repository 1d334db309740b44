import { resolveLink } from '../../model/index.ts';

/** A URL in a page or a style sheet. */
export interface Reference {
  readonly written: string;
  /** Absolute, with its fragment. Always http or https. */
  readonly url: string;
  readonly role: 'link' | 'asset' | 'form';
}

export interface Rewriting {
  readonly url: string;
  readonly contentType: string | undefined;
  /** What to write in its place, in ASCII. Undefined leaves it as it is. */
  mapUrl(reference: Reference): string | undefined;
}

/** Gives what replaces a URL as it was written. */
export type Retarget = (written: string, role: Reference['role']) => string | undefined;

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The edits must be in order, and not overlap. */
export function withEdits(text: string, edits: Iterable<Edit>): string {
  const parts: string[] = [];
  let at = 0;
  for (const edit of edits) {
    parts.push(text.slice(at, edit.start), edit.text);
    at = edit.end;
  }
  return parts.join('') + text.slice(at);
}

export function retargeter({ url: own, mapUrl }: Rewriting, base: string, charset: string): Retarget {
  return (untrimmed, role) => {
    const written = untrimmed.trim();
    // An asset such as `#icon` is in the same document, whatever the base. A route such as `#/guide` is another page.
    const isLocal = written === '' || (/^#(?!!?\/)/.test(written) && (role === 'asset' || base === own));
    const target = isLocal ? undefined : resolveLink(written, base, charset);
    if (!target || !/^https?:/.test(target)) return undefined;
    const fragment = written.includes('#') ? new URL(written.slice(written.indexOf('#')), target).hash : '';
    return mapUrl({ written, url: target + fragment, role });
  };
}
