import * as z from 'zod';
import { FILE_OPTIONS, type Option, type OptionTable, VERSION } from '../../../libs/config/index.ts';
import { EXPORT_FORMATS } from '../../../libs/export/index.ts';
import { FAIL_REASONS, SKIP_REASONS } from '../../../libs/model/index.ts';
import { startableCrawl } from '../crawl-request.ts';
import { HttpError } from '../http-error.ts';
import { isAllowedOption } from '../option-allow-list.ts';
import * as schemas from '../schemas.ts';
import { EXPORT_FILTERS, filtersOfFormat } from './export.ts';
import { type ConsoleServices, route } from './route.ts';

const crawlRequest = z.strictObject({
  options: z.record(z.string(), z.unknown()).optional().describe("A crawl file's keys, such as seeds and maxPages."),
  file: z.string().optional().describe("A crawl file's text, in place of options."),
});

function kindOf(option: Option): schemas.ApiField['kind'] {
  if (typeof option.default === 'boolean') return 'switch';
  if (!option.value) return 'tree';
  if (option.repeatable) return 'list';
  return option.type instanceof z.ZodEnum ? 'choice' : 'text';
}

const fieldsOf = (table: OptionTable): schemas.ApiField[] =>
  Object.entries(table).map(([key, option]) => ({
    key,
    help: option.help,
    kind: kindOf(option),
    choices: option.type instanceof z.ZodEnum ? option.type.options.map(String) : [],
    value: option.value ?? null,
    default: option.default?.toString() ?? null,
  }));

async function checkRequest({ options, file }: z.output<typeof crawlRequest>, services: ConsoleServices) {
  if ((options === undefined) === (file === undefined))
    throw new HttpError(
      400,
      'Give either "options" or "file", as in {"options": {"seeds": ["https://site.example/"]}}.',
    );
  return startableCrawl(options ?? file ?? '', services);
}

export const START_ROUTES = [
  route({
    id: 'about',
    method: 'get',
    path: '/about',
    summary: 'What this console allows, with the options, formats and reasons that it knows.',
    output: schemas.about,
    handle: async (_, { setup }) => ({
      version: VERSION,
      redis: setup.machine.redis ? ('shared' as const) : ('private' as const),
      options: fieldsOf(FILE_OPTIONS).filter(({ key }) => isAllowedOption(key, setup)),
      plugins: setup.allowPlugin,
      variables: setup.allowVariable,
      allowPrivate: setup.allowPrivate,
      formats: EXPORT_FORMATS,
      formatOptions: Object.fromEntries(Object.keys(EXPORT_FORMATS).map((format) => [format, filtersOfFormat(format)])),
      exportOptions: fieldsOf(EXPORT_FILTERS),
      reasons: { ...SKIP_REASONS, ...FAIL_REASONS },
    }),
  }),
  route({
    id: 'check',
    method: 'post',
    path: '/check',
    summary: 'Check a new crawl without starting it.',
    input: crawlRequest,
    output: z.object({ name: z.string() }),
    handle: async ({ input }, services) => ({ name: (await checkRequest(input, services)).name }),
  }),
  route({
    id: 'start',
    method: 'post',
    path: '/crawls',
    summary: 'Start a crawl.',
    input: crawlRequest,
    output: schemas.status,
    status: 201,
    async handle({ input }, services) {
      const { name, given } = await checkRequest(input, services);
      await services.runs.start(name, given);
      return services.crawls.status(name);
    },
  }),
];
