import { pathOf } from '../model/index.ts';
import { percentDecoded } from './route.ts';

const MAX_SHAPE_LENGTH = 200;
const EXTENSION = /\.[a-z][a-z\d]{0,4}$/i;
/** Several words, a hash or escaped text: the name of one thing among many. */
const SLUG = /[a-z][-_+.][a-z]|[\da-f]{16}|%/i;

const starred = (segment: string): string => `*${EXTENSION.exec(segment)?.[0] ?? ''}`;

function shapeOfSegment(segment: string, isPageName: boolean): string {
  const stem = segment.replace(EXTENSION, '');
  if (SLUG.test(stem) || (isPageName && /^\D+$/.test(stem))) return starred(segment);
  return stem.replace(/\d+/g, '{n}') + segment.slice(stem.length);
}

/** A URL's path, and its query without the `?`. */
export function pathAndQueryOf(url: string): { path: string; query: string } {
  const target = pathOf(url);
  const mark = target.indexOf('?');
  return mark < 0 ? { path: target, query: '' } : { path: target.slice(0, mark), query: target.slice(mark + 1) };
}

/** A query's names and values, decoded. `f[0]` and `f[1]` have one name. Some servers, as gitweb, split at `;`. */
export function parametersOf(query: string): { name: string; value: string }[] {
  return query
    .split(/[&;]/)
    .filter(Boolean)
    .map((pair) => {
      const [name = '', ...rest] = pair.split('=');
      const plainName = percentDecoded(name).replace(/\[\d*\]/g, '[]');
      const value = percentDecoded(rest.join('=').replaceAll('+', ' '));
      return { name: plainName.replace(/\d+/g, '{n}').replace(/[&?\s\p{C}]/gu, '_'), value };
    });
}

/**
 * What URLs of one kind have in common on their host, as in `/cal/{n}/{n}`, `/blog/*` or `/shop?colour&sort`: the path
 * with its numbers and names left out, and the parameters' names in order.
 */
export function shapeOf(url: string): string {
  const { path, query } = pathAndQueryOf(url);
  const segments = path.split('/');
  const last = segments.findLastIndex(Boolean);
  // With a query, the path's last word names a program rather than a page.
  const shaped = segments.map((segment, at) => shapeOfSegment(segment, !query && at === last && at > 1)).join('/');
  const names = [...new Set(parametersOf(query).map(({ name }) => name))].sort();
  return [...(query ? `${shaped}?${names.join('&')}` : shaped)].slice(0, MAX_SHAPE_LENGTH).join('');
}
