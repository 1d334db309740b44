import * as z from 'zod';
import * as schemas from '../schemas.ts';
import { limit, paging, reading, readingAll, route } from './route.ts';

const host = z.string().optional();

export const EXPLORE_ROUTES = [
  route({
    id: 'search',
    method: 'get',
    path: '/crawls/:name/search',
    summary: 'Search the pages.',
    input: z.strictObject({ q: z.string().max(1000), host, ...paging, limit: limit(10, 100) }),
    output: schemas.hit.array(),
    handle: ({ name, input }, services) =>
      reading('search')({ name, input: { ...input, opensearch: services.setup.machine.opensearch } }, services),
  }),
  route({
    id: 'rank',
    method: 'get',
    path: '/crawls/:name/rank',
    summary: 'Pages, hosts or the nodes that rules link, by PageRank, down to the 10,000th.',
    input: z.strictObject({ graph: z.enum(['pages', 'hosts', 'fields']).default('pages'), ...paging }),
    output: schemas.ranked.array(),
    handle: readingAll('rank'),
  }),
  route({
    id: 'duplicates',
    method: 'get',
    path: '/crawls/:name/duplicates',
    summary: 'The groups of copies, largest first, each with its first URLs.',
    input: z.strictObject(paging),
    output: schemas.group.array(),
    handle: reading('duplicates'),
  }),
  route({
    id: 'brokenLinks',
    method: 'get',
    path: '/crawls/:name/broken-links',
    summary:
      'What the export broken-links lists, by the URL at which the links fail, each with the first pages that hold it.',
    input: z.strictObject({ ...paging, verdict: schemas.verdict.default('broken') }),
    output: schemas.brokenLink.array(),
    handle: readingAll('brokenLinks'),
  }),
  route({
    id: 'brokenLinkSources',
    method: 'get',
    path: '/crawls/:name/broken-links/from',
    summary: 'All the pages that hold a link to one of those URLs.',
    input: z.strictObject({ ...paging, url: z.string() }),
    output: z.string().array(),
    handle: readingAll('brokenLinkSources'),
  }),
  route({
    id: 'graph',
    method: 'get',
    path: '/crawls/:name/graph',
    summary: "The links between the largest hosts or, given a host, between that one's sections.",
    input: z.strictObject({ host, limit: limit(40, 200) }),
    output: schemas.graph,
    handle: readingAll('graph'),
  }),
];
