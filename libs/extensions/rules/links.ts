import LinkHeader from 'http-link-header';
import { isTemplate, type LinkSource } from '../../config/index.ts';
import type { Selection } from '../../content/document/index.ts';
import { type Post, resolveLink } from '../../model/index.ts';
import type { FoundLink } from '../../pipeline/index.ts';
import { eachOf, type RulePage, valuesAt } from './page.ts';
import type { FieldValues, RuleMatch, RuleSet } from './rule-set.ts';
import { fillTemplate } from './templates.ts';
import { tidyText } from './text.ts';

/** What the bodies of one page's POSTs may come to. The rest are cut, like links past a page's limit. */
const MAX_POSTED_CHARACTERS = 32_000_000;

interface Target {
  readonly url: string;
  readonly anchor?: string;
  readonly post?: Post | undefined;
}

/** A header that cannot be parsed names no next page. */
function nextInHeader(header: string): string[] {
  try {
    return LinkHeader.parse(header)
      .rel('next')
      .map(({ uri }) => uri);
  } catch {
    return [];
  }
}

/** Finds the links that rules name on one page. */
export class LinkFinder {
  private readonly page: RulePage;
  private readonly linkHeaders: readonly string[];
  private postedCharacters = 0;

  constructor(page: RulePage, linkHeaders: readonly string[] = []) {
    this.page = page;
    this.linkHeaders = linkHeaders;
  }

  get isCut(): boolean {
    return this.postedCharacters > MAX_POSTED_CHARACTERS;
  }

  /** Each link has `carries`, if only `{}`, by which later steps tell it from an ordinary link. */
  linksOf({ rule, parts }: RuleMatch, values: FieldValues, depth: number, ruleSet: RuleSet): FoundLink[] {
    const paging = { match: rule.match[0] ?? '', parts };
    const targetsOf = (sources: readonly LinkSource[]): Target[] =>
      sources.flatMap((source) => this.targetsOf(source, values));
    const next = targetsOf(rule.next).map(({ post, ...link }) => {
      const matchesItself = ruleSet.matches(link.url).some((match) => match.rule === rule);
      return { ...link, carries: matchesItself ? { depth, post } : { depth, post, paging } };
    });
    const deeper = targetsOf([...rule.follow, ...rule.enqueue]).map(({ post, ...link }) => ({
      ...link,
      carries: { post },
    }));
    return [...next, ...deeper];
  }

  private targetsOf(source: LinkSource, values: FieldValues): Target[] {
    if (source.select) return this.page.find(source.select).flatMap((element) => this.linksIn(element));
    if (source.path) {
      const { json } = this.page;
      const found = 'value' in json ? valuesAt(source.path, json.value, true) : [];
      return found.flatMap((href) => (typeof href === 'string' && href !== '' ? this.resolved(href) : []));
    }
    if (!isTemplate(source)) return this.linkHeaders.flatMap(nextInHeader).flatMap((href) => this.resolved(href));
    const targets: Target[] = [];
    for (const { href, post } of fillTemplate(source, values)) {
      this.postedCharacters += post?.body.length ?? 0;
      if (post && this.isCut) break;
      targets.push(...this.resolved(href, post));
    }
    return targets;
  }

  /** A selector may name links, or what holds them. */
  private linksIn(element: Selection): Target[] {
    const links = element.attr('href') === undefined ? eachOf(element.find('a[href]')) : [element];
    return links.flatMap((link) => {
      const url = this.page.resolve(link.attr('href') ?? '');
      return url ? { url, anchor: structuredClone(tidyText(link).slice(0, 200)) } : [];
    });
  }

  private resolved(href: string, post?: Post): Target[] {
    const url = resolveLink(href, this.page.document.url);
    return url ? [{ url, post }] : [];
  }
}
