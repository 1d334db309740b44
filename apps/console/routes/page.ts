// The routes about one URL.
import { Readable } from 'node:stream';
import * as z from 'zod';
import { readDerived, readStoredMessage, streamContent } from '../../../libs/storage/index.ts';
import { HttpError } from '../http-error.ts';
import * as schemas from '../schemas.ts';
import { attachment } from './export.ts';
import { type ApiRoute, type ConsoleServices, paging, reading, route } from './route.ts';
import { bestSpelling, spellingsOf, typedUrl } from './url.ts';

const ofUrl = z.strictObject({ url: typedUrl });
const aroundUrl = ofUrl.extend(paging);

interface Asked<Input = z.output<typeof ofUrl>> {
  readonly name: string;
  readonly input: Input;
}

const loadFileNames = () => import('../../../libs/export/file-name/index.ts');

async function findPage({ name, input }: Asked, services: ConsoleServices) {
  const read = (url: string) => reading('page')({ name, input: { url } }, services);
  const pages = await Promise.all(spellingsOf(input.url).map(read));
  return bestSpelling(
    pages.flatMap((page) => page ?? []),
    ({ record }) => record,
  );
}

async function pageOf(asked: Asked, services: ConsoleServices) {
  const page = await findPage(asked, services);
  if (!page) throw new HttpError(404, `The crawl ${asked.name} has no record of ${asked.input.url}.`);
  return page;
}

/** The query with the URL as the crawl knows it. */
async function withWholeUrl<Input extends { url: string }>(
  asked: Asked<Input>,
  services: ConsoleServices,
): Promise<Asked<Input>> {
  const [first, ...others] = spellingsOf(asked.input.url);
  const page = others.length > 0 ? await findPage(asked, services) : undefined;
  return { ...asked, input: { ...asked.input, url: page?.record.url ?? first } };
}

const derivedRoute = (kind: 'dom' | 'screenshot', extension: string, summary: string): ApiRoute =>
  route({
    id: kind,
    method: 'get',
    path: `/crawls/:name/page/${kind}`,
    summary,
    input: ofUrl,
    async handle(asked, services) {
      const { record } = await pageOf(asked, services);
      const pointer = record[kind];
      if (!pointer) throw new HttpError(404, `The crawl ${asked.name} has no ${kind} of ${record.url}.`);
      const bytes = await readDerived(await services.crawls.folder(asked.name), pointer);
      return attachment((await loadFileNames()).stemOfUrl(record.url) + extension, bytes);
    },
  });

export const PAGE_ROUTES = [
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
      const fileName = (await loadFileNames()).bodyFileName(record, message.headers);
      return attachment(fileName, Readable.from(await streamContent(record, message), { objectMode: false }));
    },
  }),
  derivedRoute('dom', '.rendered.html', 'A rendered page as the browser held it, as a file.'),
  derivedRoute('screenshot', '.png', "A rendered page's screenshot, as a file."),
  route({
    id: 'linksIn',
    method: 'get',
    path: '/crawls/:name/page/links-in',
    summary: 'The pages that link to a URL.',
    input: aroundUrl,
    output: schemas.link.array(),
    handle: async (asked, services) => reading('linksIn')(await withWholeUrl(asked, services), services),
  }),
  route({
    id: 'linksOut',
    method: 'get',
    path: '/crawls/:name/page/links-out',
    summary: 'What a page links to.',
    input: aroundUrl,
    output: schemas.link.array(),
    handle: async (asked, services) => reading('linksOut')(await withWholeUrl(asked, services), services),
  }),
  route({
    id: 'copies',
    method: 'get',
    path: '/crawls/:name/page/copies',
    summary: "A page's exact and near copies.",
    input: aroundUrl,
    output: schemas.copy.array(),
    handle: async (asked, services) => reading('copies')(await withWholeUrl(asked, services), services),
  }),
];
