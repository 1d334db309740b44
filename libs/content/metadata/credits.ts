// A page's author and dates, from the most exact source that has them: JSON-LD, then <meta>, then microdata.
import { isJsonObject, type JsonObject } from './json-ld.ts';
import type { BodyMetadata, PageMetadata } from './metadata.ts';

type Sources = Required<Pick<BodyMetadata, 'jsonLd' | 'microdata' | 'tags'>>;

const AUTHOR_TAGS = ['author', 'citation_author', 'dc.creator', 'dcterms.creator', 'article:author'];
const PUBLISHED_TAGS = [
  'article:published_time',
  'citation_publication_date',
  'citation_date',
  'dcterms.issued',
  'dcterms.created',
  'dc.date',
  'date',
];
const MODIFIED_TAGS = ['article:modified_time', 'og:updated_time', 'dcterms.modified', 'last-modified'];
/** Their authors and dates are not the page's. */
const REMARK_TYPE = /(?:Review|Comment)$/;

const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const textsIn = (values: readonly unknown[]): string[] =>
  values.flatMap((value) => (typeof value === 'string' && value.trim()) || []);
const isRemark = (types: unknown): boolean => textsIn(listOf(types)).some((type) => REMARK_TYPE.test(type));

/** A person is a name, an object with a name, or a reference to such an object. A profile's URL is no name. */
function namesOf(people: readonly unknown[], nodesById: ReadonlyMap<unknown, JsonObject>): string[] {
  const names = people.flatMap((person) => {
    if (!isJsonObject(person)) return person;
    const { name } = isJsonObject(person.properties) ? person.properties : person;
    return listOf(name ?? nodesById.get(person['@id'])?.name);
  });
  return [...new Set(textsIn(names))].filter((name) => !/^https?:\/\//.test(name));
}

export function readCredits(sources: Sources): Pick<PageMetadata, 'author' | 'published' | 'modified'> {
  const nodes = sources.jsonLd
    .filter(isJsonObject)
    .flatMap((node) => [node, ...listOf(node['@graph']), ...listOf(node.mainEntity)])
    .filter(isJsonObject);
  const nodesById = new Map(nodes.filter((node) => node['@id'] && node.name).map((node) => [node['@id'], node]));
  const candidates = (property: string, tags: readonly string[]): (readonly unknown[])[] => [
    ...nodes.filter((node) => !isRemark(node['@type'])).map((node) => listOf(node[property])),
    ...tags.map((name) => sources.tags.get(name) ?? []),
    ...sources.microdata.filter(({ type }) => !isRemark(type)).map(({ properties }) => listOf(properties[property])),
  ];
  const authors = candidates('author', AUTHOR_TAGS).map((people) => namesOf(people, nodesById));
  return {
    author: authors.find((names) => names.length > 0)?.join(', ') ?? null,
    published: textsIn(candidates('datePublished', PUBLISHED_TAGS).flat())[0] ?? null,
    modified: textsIn(candidates('dateModified', MODIFIED_TAGS).flat())[0] ?? null,
  };
}
