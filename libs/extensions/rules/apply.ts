import { type Document, documentOf, type Selection, withinTime } from '../../content/document/index.ts';
import { resolveLink } from '../../model/index.ts';
import type { FoundLink, Step } from '../../pipeline/index.ts';
import { pickFields, tidyText } from './fields.ts';
import { type FieldValues, fillTemplate, holdsMarkup, type RuleMatch, type RuleSet, stampOf } from './rule-set.ts';

/** Where two rules name one field, the earlier rule's counts. The values are copied, so they keep no page in memory. */
function merge(each: readonly FieldValues[]): FieldValues {
  const all = new Map<string, unknown>();
  for (const [name, value] of each.flatMap(Object.entries)) if (!all.has(name)) all.set(name, value);
  return structuredClone(Object.fromEntries(all));
}

const valuesOf = ({ rule, parts }: RuleMatch, document: Document): FieldValues => ({
  ...parts,
  ...pickFields(rule.fields ?? {}, document),
});

export const fieldsOf = (matches: readonly RuleMatch[], document: Document): FieldValues =>
  withinTime(() => merge(matches.map((match) => valuesOf(match, document))));

/** A selector may name links, or what holds them. */
function linksAt(selectors: readonly string[], document: Document): { url: string; anchor: string }[] {
  const linkOf = (element: Selection) => {
    const url = document.resolve(element.attr('href') ?? '');
    return url ? [{ url, anchor: structuredClone(tidyText(element).slice(0, 200)) }] : [];
  };
  return selectors
    .flatMap((selector) => document.find(selector).toArray())
    .flatMap((node) => (node.attribs.href === undefined ? document.$(node).find('a[href]').toArray() : node))
    .flatMap((node) => linkOf(document.$(node)));
}

/** The links that a rule names. Each has `carries`, if only `{}`, by which later steps tell it from an ordinary link. */
function linksOf(
  { rule, parts }: RuleMatch,
  values: FieldValues,
  document: Document,
  depth: number,
  ruleSet: RuleSet,
): FoundLink[] {
  const paging = { match: rule.match[0] ?? '', parts };
  const next = linksAt(rule.next, document).map((link) => {
    const matchesItself = ruleSet.matches(link.url).some((match) => match.rule === rule);
    return { ...link, carries: matchesItself ? { depth } : { depth, paging } };
  });
  const built = rule.enqueue
    .flatMap((template) => fillTemplate(template, values))
    .flatMap((href) => resolveLink(href, document.url) ?? []);
  return [
    ...next,
    ...[...linksAt(rule.follow, document), ...built.map((url) => ({ url }))].map((link) => ({ ...link, carries: {} })),
  ];
}

/** Picks a page's fields and its rules' links. In a crawl that rules steer, its other links are refused. */
export function applyRules(ruleSet: RuleSet, isSteered: boolean, warn: (message: string) => void): Step {
  let hasWarned = false;
  return ({ entry, response, content, record, links }) => {
    if (!response || !content) return undefined;
    const { url, depth, paging, kind } = entry;
    const others = (taken: readonly FoundLink[]): FoundLink[] => {
      const urls = new Set(taken.map((link) => link.url));
      const rest = links.filter((link) => !urls.has(link.url));
      return isSteered
        ? rest.map((link) => (link.carries?.kind === 'asset' ? link : { ...link, refusal: { reason: 'unmatched' } }))
        : rest;
    };
    const matches = ruleSet.matches(url, paging);
    if (matches.length === 0 && kind === 'seed' && isSteered && !hasWarned) {
      hasWarned = true;
      warn(`No rule matches the seed ${url}, so it leads nowhere. Add a rule for it, or give --unmatched follow.`);
    }
    if (matches.length === 0 || !holdsMarkup(response.status, record.contentType)) return { links: others([]) };
    const document = documentOf(url, content, response.headers);
    return withinTime(() => {
      const values = matches.map((match) => valuesOf(match, document));
      const taken = matches.flatMap((match, at) => linksOf(match, values[at] ?? {}, document, depth, ruleSet));
      const fields = merge(values);
      const ruled = { stamp: stampOf(matches), ...(paging && { paging }) };
      return {
        links: [...taken, ...others(taken)],
        record: { ruled, ...(Object.keys(fields).length > 0 && { fields }) },
      };
    });
  };
}
