// A mark is a hash of something that a page says. A page whose marks are all known says nothing new.
import { hash } from 'node:crypto';
import { hostOf, originOf } from '../../model/index.ts';
import { percentDecoded } from '../route.ts';
import { parametersOf, pathAndQueryOf } from '../shape.ts';
import { blocksOf } from './blocks.ts';
import { dateIn, monthsAhead, withoutDates } from './dates.ts';

/** A page with more is only compared whole. */
const MAX_PARTS = 1000;

export interface FetchedLink {
  readonly url: string;
  readonly isNofollow?: true | undefined;
}

export interface FetchedPage {
  readonly url: string;
  readonly canonical?: string | undefined;
  readonly links: readonly FetchedLink[];
  /** Its markup or text. Of any other type, a digest. It is only asked for if the page is examined. */
  text(): string;
}

export const markOf = (...parts: readonly string[]): string => hash('sha1', parts.join('\n'), 'base64').slice(0, 11);

export const withoutQuery = (url: string): string => url.split('?', 1)[0] ?? url;

/** The values that say only how the page was reached: filters that share a name, and addresses with a query. */
function echoesOf(query: string): string[] {
  const parameters = parametersOf(query);
  const isRepeated = (name: string): boolean => parameters.filter((each) => each.name === name).length > 1;
  return parameters
    .filter(({ name, value }) => /^(?:\/|http).*\?/.test(value) || (isRepeated(name) && /^\D+$/.test(value)))
    .map(({ value }) => value);
}

/** The words in order, so that "oak, tall" is "tall, oak". */
function withoutEchoes(block: string, echoes: readonly string[]): string {
  const rest = echoes.reduce((text, echo) => text.replaceAll(echo, ' '), block);
  return (rest.match(/[^\s,;]+/g) ?? []).sort().join(' ');
}

/** The blocks without what only mirrors the page's URL. */
function ownText(url: string, markup: string, blocks: readonly string[], now: number): readonly string[] {
  const { path, query } = pathAndQueryOf(url);
  const date = dateIn(url);
  if (!date) {
    const echoes = echoesOf(query);
    return echoes.length > 0 || /[&;]/.test(query) ? blocks.map((block) => withoutEchoes(block, echoes)) : blocks;
  }
  // A page of the past that names its own address may be all that an archive has for that date.
  if (monthsAhead(date, now) <= 0 && blocks.some((block) => block.includes(query || path))) return blocks;
  const language = /<html\b[^<>]*\slang=["']?([a-z]{2})\b/i.exec(markup)?.[1] ?? 'en';
  return withoutDates(blocks, date, language.toLowerCase());
}

/** Its links, less those that it makes from its own address. What those lead to is credited to it later. */
function linksOf({ url, links }: FetchedPage): string[] {
  const { path, query } = pathAndQueryOf(url);
  const own = withoutQuery(url);
  const pairs = new Set(query.split(/[&;]/).filter(Boolean));
  const isEcho = (other: string): boolean =>
    percentDecoded(other).includes(path) || other.split(/[&;]/).some((pair) => pairs.has(pair));
  const isDated = dateIn(url) !== undefined;
  const isDerived = (link: string): boolean =>
    withoutQuery(link) === own || isEcho(pathAndQueryOf(link).query) || (isDated && dateIn(link) !== undefined);
  return links.map((link) => link.url).filter((link) => !isDerived(link));
}

/**
 * `whole` is the same for equal pages anywhere on a host. `parts` hold only among the variants of one path, and include
 * the parameters: a filter's values soon repeat, but an item's number never does.
 */
export function contentMarks(page: FetchedPage, now: number): { whole: string; parts: () => string[] } {
  const { url } = page;
  const markup = page.text();
  const { blocks, sources } = blocksOf(markup, now);
  const pieces = [...new Set([...ownText(url, markup, blocks, now), ...sources, ...linksOf(page)])]
    .filter(Boolean)
    .sort();
  const parts = (): string[] => {
    if (pieces.length > MAX_PARTS) return [];
    const pairs = parametersOf(pathAndQueryOf(url).query).map(({ name, value }) => `?${name}=${value}`);
    return [...pieces, ...pairs].map((part) => markOf(withoutQuery(url), part));
  };
  return { whole: markOf(originOf(url), pieces.join('\n')), parts };
}

/** The same for one page that is served under many paths, even if it names the path and its links are relative. */
export function pathlessMark({ url, text }: FetchedPage, now: number): string {
  const { path } = pathAndQueryOf(url);
  const markup = path === '/' ? text() : text().replaceAll(path, '').replaceAll(encodeURIComponent(path), '');
  const { blocks, sources, hrefs } = blocksOf(markup, now);
  return markOf(hostOf(url), blocks.join('\n'), sources.join('\n'), hrefs.join('\n'));
}
