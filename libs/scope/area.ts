// An area is what one seed covers, spelled as `site.example`, `*.site.example` or `site.example/guide`.
// A crawl's scope is a set of areas, so that judging a link costs the same with a million seeds as with one.
import { hostOf, isHttp, normalForm, pathOf, siteOf } from '../model/index.ts';

export type ScopeKind = 'prefix' | 'host' | 'domain' | 'all';

const MAX_PREFIX_SEGMENTS = 16;

const hostWithoutWww = (url: string): string => hostOf(url).replace(/^www\.(?=.*\.)/, '');

function segmentsOf(url: string): string[] {
  const [path = ''] = pathOf(normalForm(url)).split('?', 1);
  return path.split('/', MAX_PREFIX_SEGMENTS + 1).filter(Boolean);
}

function prefixArea(url: string): string {
  const segments = segmentsOf(url);
  const isFile = /\.[a-z][a-z\d]{1,4}$/i.test(pathOf(url).split(/[?;]/, 1)[0] ?? '');
  return [hostWithoutWww(url), ...(isFile ? segments.slice(0, -1) : segments)].join('/');
}

const wholeArea = (url: string, kind: ScopeKind): string =>
  kind === 'domain' ? `*.${siteOf(hostOf(url))}` : hostWithoutWww(url);

export const seedArea = (url: string, kind: ScopeKind): string =>
  kind === 'prefix' ? prefixArea(url) : wholeArea(url, kind);

const isFrontPage = (url: string): boolean => /^\/(?:(?:index|default)\.\w+)?(?:\?|$)/i.test(pathOf(url));

/**
 * What a seed's redirect brings into scope: the host if it lands on a front page, and else that prefix. Where a whole
 * site has moved, it is the first segment of the path, as the rest of the host may be a platform's.
 */
export function landingArea({ url, seed }: { readonly url: string; readonly seed: string }, kind: ScopeKind): string {
  const prefix = prefixArea(url);
  if (!prefix.includes('/')) return wholeArea(url, kind);
  return isFrontPage(seed) ? prefix.split('/', 2).join('/') : prefix;
}

/** Every area that would cover this URL, widest first. */
export function* coveringAreas(url: string, kind: ScopeKind): Generator<string> {
  if (kind === 'domain') yield wholeArea(url, kind);
  let area = hostWithoutWww(url);
  yield area;
  for (const segment of segmentsOf(url)) {
    area += `/${segment}`;
    yield area;
  }
}

/** For a set of areas that is small enough to be in memory. */
export function isCoveredBy(areas: ReadonlySet<string>, url: string, kind: ScopeKind): boolean {
  if (kind === 'all') return true;
  return isHttp(url) && [...coveringAreas(url, kind)].some((area) => areas.has(area));
}
