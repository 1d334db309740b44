import { hasCredentials, readsSitemaps, type Settings } from '../../config/index.ts';
import {
  canonicalOf,
  isHtml,
  isSitemap,
  isUrlSet,
  type PageLink,
  readCss,
  readHtml,
  readSitemap,
  refreshTarget,
  robotsDirectives,
  type SitemapEntry,
} from '../../content/index.ts';
import { locationOf } from '../../http/fetch/index.ts';
import { hostOf, keyOf, type QueueEntry, routeOf } from '../../model/index.ts';
import { compileRoute } from '../../scope/index.ts';
import type { Step } from '../extension.ts';
import type { Turn } from '../turn.ts';
import type { FoundLink, Visit, VisitChange } from '../visit.ts';
import { contentTypeOf } from './decode.ts';

const MAX_HOPS = 20;
const MAX_REFETCHES = 2;
const MAX_SITEMAP_NESTING = 5;
const FEED_ROOT = /<(?:\w+:)?(?:rss|feed|rdf)[\s>]/i;
const FEED_ROOT_WITHIN_BYTES = 4096;

/** A redirect's target is queued like a link, so that each hop meets scope, robots.txt, the guard and its host's clock. */
export function redirectTo(entry: QueueEntry, location: string, post?: QueueEntry['post']): VisitChange {
  const { depth, kind, anchor, paging } = entry;
  const chain = [...(entry.chain ?? []), keyOf(entry)];
  const target = keyOf({ url: location, kind, post });
  const visits = chain.filter((key) => key === target).length;
  const record = { location };
  if (visits > MAX_REFETCHES) return { record, outcome: { outcome: 'failed', reason: 'redirect-loop' } };
  if (chain.length > MAX_HOPS) return { record, outcome: { outcome: 'failed', reason: 'too-many-redirects' } };
  const carries = { depth, kind, chain, paging, post, isRefetch: visits > 0 || undefined };
  return { record, links: [{ url: location, anchor, carries }], outcome: { outcome: 'fetched' } };
}

/** As in a browser, a hash route goes along, and only 307 and 308 repeat a POST. */
export const followRedirect: Step = ({ entry, response }) => {
  const location = response && locationOf(response, entry.url);
  if (!location) return undefined;
  const post = response.status === 307 || response.status === 308 ? entry.post : undefined;
  return redirectTo(entry, location + routeOf(entry.url), post);
};

/** A link that is only checked has had its answer. */
export const endCheck: Step = ({ entry }) => (entry.kind === 'check' ? { outcome: { outcome: 'fetched' } } : undefined);

function linkInSitemap({ url, kind }: SitemapEntry, depth: number, pageDepth: number): FoundLink {
  if (kind === 'page') return { url, carries: { depth: pageDepth }, isInSitemap: true };
  const refusal = depth >= MAX_SITEMAP_NESTING ? ({ reason: 'max-depth' } as const) : undefined;
  return { url, carries: { kind, depth: depth + 1 }, refusal };
}

/** Whether a rule is meant for this seed. A wildcard takes in a feed, but only a sitemap's own address takes in that. */
function hasRule({ url, kind }: QueueEntry, content: Buffer, { rules }: Settings): boolean {
  if (kind !== 'seed') return false;
  const isFeed = FEED_ROOT.test(content.toString('latin1', 0, FEED_ROOT_WITHIN_BYTES));
  const patterns = rules.flatMap(({ match }) => match).filter((pattern) => isFeed || !pattern.endsWith('*'));
  return patterns.some((pattern) => compileRoute(pattern).match(url));
}

async function entriesOf({ url, depth }: QueueEntry, content: Buffer, pageDepth: number): Promise<VisitChange> {
  const reading = readSitemap(content, url);
  const links: FoundLink[] = [];
  for await (const batch of reading) for (const each of batch) links.push(linkInSitemap(each, depth, pageDepth));
  return { links, record: reading.cutBy ? { linksCut: true } : {} };
}

/** A seed that has a rule stays a page, and goes on to the later steps with its entries as its links. */
async function sitemapIn({ entry }: Visit, content: Buffer, settings: Settings): Promise<VisitChange> {
  const change = await entriesOf(entry, content, 1);
  return hasRule(entry, content, settings) ? change : { ...change, kind: 'sitemap', outcome: { outcome: 'fetched' } };
}

export const readSitemaps: Step = (visit, { settings }) => {
  const { entry, response, content, record } = visit;
  if (!content || !response || (entry.kind !== 'seed' && entry.kind !== 'sitemap') || settings.sitemaps === 'off')
    return undefined;
  if (response.status >= 300) return entry.kind === 'sitemap' ? { outcome: { outcome: 'fetched' } } : undefined;
  const isRead = entry.kind === 'sitemap' || isSitemap(content, entry.url, record.contentType ?? null);
  return isRead ? sitemapIn(visit, content, settings) : undefined;
};

/** A sitemap that was listed as a page, under a name that hid what it is. Its entries lie a level below it. */
export const readListedSitemap: Step = (visit, { settings }) => {
  const { entry, response, content, record } = visit;
  const mayBeListed = !entry.kind && !entry.anchor && entry.depth <= MAX_SITEMAP_NESTING && readsSitemaps(settings);
  if (!mayBeListed || !content || response?.status !== 200 || isHtml(record.contentType ?? null)) return undefined;
  if (!isUrlSet(content)) return undefined;
  return entriesOf(entry, content, entry.depth + 1).then((change) => ({ ...change, outcome: { outcome: 'fetched' } }));
};

const withKind = (link: PageLink): FoundLink =>
  link.kind === 'asset' ? { url: link.url, carries: { kind: 'asset' } } : link;

export const readStylesheet: Step = ({ entry: { url, kind }, response, content, record }, { settings }) => {
  // Servers often label a stylesheet as plain text, or not at all.
  const isSheet = record.contentType === 'text/css' || (kind === 'asset' && /\.css(\?|$)/i.test(url));
  if (!settings.assets || !isSheet || !response || !content || response.status >= 300) return undefined;
  const links = readCss(content, { url, contentType: contentTypeOf(response) }).map(withKind);
  return { links, outcome: { outcome: 'fetched' } };
};

/** The headers' directives hold for a body of any type. */
export const readPage = (visit: Visit, { agents, settings }: Turn): VisitChange | undefined => {
  const { response, content, record } = visit;
  const { url, kind, via } = visit.entry;
  if (!response || !content) return undefined;
  const contentType = contentTypeOf(response);
  // A page in the place of another site's image must not bring in that site's images, and so on.
  const assets = settings.assets && response.status < 400 && (kind !== 'asset' || hostOf(url) === hostOf(via ?? url));
  const keepsRoutes = settings.render !== 'off';
  const ignoresCautions = !hasCredentials(settings);
  const page = isHtml(record.contentType ?? null)
    ? readHtml(content, { url, contentType, agents, assets, ignoresCautions, keepsRoutes })
    : undefined;
  const tags = response.headers.get('x-robots-tag');
  const directives = tags && robotsDirectives(tags, agents);
  const canonical = canonicalOf(page?.canonical, response.headers, url);
  const refresh = response.headers.get('refresh')?.[0];
  const target = refresh && refreshTarget(refresh, url);
  const onPage = (assets ? page?.links.map(withKind) : page?.links) ?? [];
  const links = visit.links.length > 0 ? visit.links : onPage;
  return {
    links: target ? [{ url: target }, ...links] : links,
    record: {
      title: page?.title ?? null,
      charset: page?.encoding.charset ?? null,
      ...(page?.encoding.declared && { declaredCharset: page.encoding.declared }),
      ...(canonical && { canonical }),
      ...((page?.noindex || directives?.noindex) && { noindex: true }),
      ...((page?.nofollow || directives?.nofollow) && { nofollow: true }),
      ...(page?.linksCut && { linksCut: true }),
    },
  };
};
