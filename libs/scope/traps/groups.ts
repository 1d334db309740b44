// The groups of URLs that evidence is kept for, and the ranges within them that are each sampled.
import type { QueueEntry } from '../../model/index.ts';
import { parametersOf, pathAndQueryOf, shapeOf } from '../shape.ts';
import { dateIn, monthsAhead } from './dates.ts';
import { markOf, withoutQuery } from './marks.ts';

/** The paths that lie ever deeper below a page that is served under all of them. */
export const DEEPER_PATHS = '/**';

/** Each of these months is sampled, so that no gap in an archive ends its chain of links. */
const SAMPLED_MONTHS = { back: 180, ahead: 12 } as const;
const MAX_SAMPLED_COMBINATION = 3;

/** What a URL varies in. Each has its own test of whether a page is new. */
export type UrlKind = 'date' | 'query' | 'path';

export function urlKindOf({ url, via }: Pick<QueueEntry, 'url' | 'via'>): UrlKind {
  const hasQuery = url.includes('?');
  if (!dateIn(url)) return hasQuery ? 'query' : 'path';
  // As with a reply link on a post whose path has a date.
  const isVariantOfLinker = hasQuery && via !== null && withoutQuery(via) === withoutQuery(url);
  return isVariantOfLinker && dateIn(withoutQuery(url)) ? 'query' : 'date';
}

/** Filters combine into more shapes than could each be learned, so one path's combinations are also a group. */
export function groupsOf(url: string, kind: UrlKind): string[] {
  if (kind === 'path') return [DEEPER_PATHS];
  const shape = shapeOf(url);
  return kind === 'query' && shape.includes('&') ? [shape, `${withoutQuery(shape)}?*`] : [shape];
}

function rangeNamesOf(url: string, kind: UrlKind, now: number): string[] {
  const { path, query } = pathAndQueryOf(url);
  if (kind === 'path') return [path.split('/', 2).join('/')];
  const parameters = parametersOf(query);
  // A word is likely a mode, as in `do=edit`. A number's range is its length.
  const ranges = parameters.map(({ name, value }) => {
    if (/^\d+$/.test(value)) return `${name}#${value.length}`;
    return /^[a-z_-]{1,20}$/i.test(value) ? `${name}=${value}` : name;
  });
  if (parameters.length <= MAX_SAMPLED_COMBINATION) ranges.push(shapeOf(url));
  const date = kind === 'date' && dateIn(url);
  if (!date) return ranges;
  const ahead = monthsAhead(date, now);
  if (ahead < -SAMPLED_MONTHS.back || ahead > SAMPLED_MONTHS.ahead) return ranges;
  return [...ranges, date.day === undefined ? `${date.year}-${date.month}` : `${date.year}`];
}

/** The parts of its groups that a URL lies in, as short hashes. */
export const rangesOf = (url: string, kind: UrlKind, now: number): string[] =>
  rangeNamesOf(url, kind, now).map((name) => markOf(name).slice(0, 4));
