import { Readable } from 'node:stream';
import * as z from 'zod';
import { readStoredMessage, streamContent } from '../../../libs/storage/index.ts';
import { HttpError } from '../http-error.ts';
import type { Questions } from '../reader/questions.ts';
import * as schemas from '../schemas.ts';
import { attachment } from './export.ts';
import { type ConsoleServices, limit, paging, route } from './route.ts';
import { wholeUrl } from './url.ts';

const ofUrl = z.strictObject({ url: wholeUrl });
const aroundUrl = ofUrl.extend(paging);
const host = z.string().optional();

/** A handler that hands its query to the reader. */
const reading =
  <Verb extends keyof Questions>(verb: Verb) =>
  async (
    { name, input }: { name: string; input: Parameters<Questions[Verb]>[1] },
    { crawls, reader }: ConsoleServices,
  ): Promise<Awaited<ReturnType<Questions[Verb]>>> =>
    reader.ask(await crawls.folder(name), verb, input);

async function pageOf(asked: { name: string; input: { url: string } }, services: ConsoleServices) {
  const page = await reading('page')(asked, services);
  if (!page) throw new HttpError(404, `The crawl ${asked.name} has no record of ${asked.input.url}.`);
  return page;
}

export const EXPLORE_ROUTES = [
  route({
    id: 'search',
    method: 'get',
    path: '/crawls/:name/search',
    summary: 'Search the pages.',
    input: z.strictObject({ q: z.string().max(1000), host, ...paging, limit: limit(10, 100) }),
    output: schemas.hit.array(),
    handle: reading('search'),
  }),
  route({
    id: 'page',
    method: 'get',
    path: '/crawls/:name/page',
    summary: "A page's record, headers and main text.",
    input: ofUrl,
    output: schemas.page,
    handle: pageOf,
  }),
  route({
    id: 'body',
    method: 'get',
    path: '/crawls/:name/page/body',
    summary: "A page's stored body, decompressed, as a file that no browser will run.",
    input: ofUrl,
    async handle(asked, services) {
      const folder = await services.crawls.folder(asked.name);
      const { record } = await pageOf(asked, services);
      const message = await readStoredMessage(folder, record);
      if (!message) throw new HttpError(404, `No response came for ${asked.input.url}.`);
      return attachment('body', Readable.from(await streamContent(record, message), { objectMode: false }));
    },
  }),
  route({
    id: 'linksIn',
    method: 'get',
    path: '/crawls/:name/page/links-in',
    summary: 'The pages that link to a URL.',
    input: aroundUrl,
    output: schemas.link.array(),
    handle: reading('linksIn'),
  }),
  route({
    id: 'linksOut',
    method: 'get',
    path: '/crawls/:name/page/links-out',
    summary: 'What a page links to.',
    input: aroundUrl,
    output: schemas.link.array(),
    handle: reading('linksOut'),
  }),
  route({
    id: 'copies',
    method: 'get',
    path: '/crawls/:name/page/copies',
    summary: "A page's exact and near copies.",
    input: aroundUrl,
    output: schemas.copy.array(),
    handle: reading('copies'),
  }),
  route({
    id: 'rank',
    method: 'get',
    path: '/crawls/:name/rank',
    summary: 'Pages, hosts or the nodes that rules link, by PageRank, down to the 10,000th.',
    input: z.strictObject({ graph: z.enum(['pages', 'hosts', 'fields']).default('pages'), ...paging }),
    output: schemas.ranked.array(),
    handle: reading('rank'),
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
    summary: 'Linked URLs that failed or answered 4xx, each with the first pages that hold it.',
    input: z.strictObject(paging),
    output: schemas.brokenLink.array(),
    handle: reading('brokenLinks'),
  }),
  route({
    id: 'graph',
    method: 'get',
    path: '/crawls/:name/graph',
    summary: "The links between the largest hosts or, given a host, between that one's sections.",
    input: z.strictObject({ host, limit: limit(40, 200) }),
    output: schemas.graph,
    handle: reading('graph'),
  }),
];
