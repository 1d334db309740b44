import { Readable } from 'node:stream';
import type { Context } from 'hono';
import * as z from 'zod';
import { onAbort } from '../../../libs/base/index.ts';
import { EXPORT_OPTIONS, type OptionTable, values } from '../../../libs/config/index.ts';
import { EXPORT_FORMATS, PAGE_FILTERS, takesOption } from '../../../libs/export/index.ts';
import type { Download } from '../exports.ts';
import * as schemas from '../schemas.ts';
import { route } from './route.ts';

/** The options of `weft export` that name no file. */
const HARMLESS = [
  ...PAGE_FILTERS,
  'skipped',
  'text',
  'markdown',
  'rows',
  'columns',
  'meta',
  'chunkSize',
  'names',
  'select',
  'remove',
  'relativeLinks',
];

export const EXPORT_FILTERS: OptionTable = Object.fromEntries(
  Object.entries(EXPORT_OPTIONS).filter(([key]) => HARMLESS.includes(key)),
);

export const filtersOfFormat = (format: string): string[] =>
  Object.keys(EXPORT_FILTERS).filter((key) => takesOption(format, key));

const filters = Object.entries(EXPORT_FILTERS).map(([key, { type, help }]) => [key, type.optional().describe(help)]);
const request = z
  .strictObject({
    format: z.enum(Object.keys(EXPORT_FORMATS)).default('jsonl'),
    partial: values.yesOrNo
      .optional()
      .describe('Keep what could be written of an export that fails, as of a damaged crawl.'),
    ...(Object.fromEntries(filters) as object),
  })
  .refine((given) => !JSON.stringify(given).includes('\\u0000'), 'No option may hold a NUL');

/** Crawled bytes leave only as a file of no known type. */
export function attachment(fileName: string, body: Buffer | Readable): Response {
  const plainName = fileName.replace(/[^\w.-]/g, '_');
  return new Response(body instanceof Readable ? (Readable.toWeb(body) as ReadableStream) : new Uint8Array(body), {
    headers: {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename="${plainName}"; filename*=UTF-8''${encodeURIComponent(fileName)}`,
    },
  });
}

/** Ends the export if nobody will read it: when the client has left, or sent a HEAD request. */
function downloadResponse({ fileName, body }: Download, { req }: Context): Response {
  const response = attachment(fileName, body);
  if (req.raw.method === 'HEAD') void response.body?.cancel();
  onAbort(req.raw.signal, () => body.destroy());
  return response;
}

export const EXPORT_ROUTES = [
  route({
    id: 'export',
    method: 'get',
    path: '/crawls/:name/export',
    summary: 'What weft export writes. A format that is a folder comes as a zip file.',
    input: request,
    handle: async ({ name, input, context }, { crawls, exports }) =>
      downloadResponse(await exports.start(await crawls.folder(name), input, context.req.raw.signal), context),
  }),
  route({
    id: 'prepareExport',
    method: 'post',
    path: '/crawls/:name/export',
    summary: 'Start an export, and get an address that serves it once, within a minute, with no token.',
    input: request,
    output: z.object({ url: z.string(), fileName: z.string(), ticket: z.string() }),
    status: 201,
    async handle({ name, input, context }, { crawls, exports }) {
      const download = await exports.start(await crawls.folder(name), input, context.req.raw.signal);
      const ticket = exports.issueTicket(download);
      return { url: `/api/downloads/${ticket}`, fileName: download.fileName, ticket };
    },
  }),
  route({
    id: 'exportSummary',
    method: 'get',
    path: '/exports/:ticket',
    summary:
      'What an export that was started wrote and left out, or why it failed. The answer comes when it has ended.',
    output: schemas.exportEnding,
    handle: async ({ context }, { exports }) => exports.endingOf(context.req.param('ticket') ?? ''),
  }),
];

/** The ticket stands in for the token. */
export const TICKET_ROUTES = [
  route({
    id: 'download',
    method: 'get',
    path: '/downloads/:ticket',
    summary: 'An export that was started.',
    handle: async ({ context }, { exports }) =>
      downloadResponse(exports.redeemTicket(context.req.param('ticket') ?? ''), context),
  }),
];
