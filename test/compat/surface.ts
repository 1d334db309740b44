// Lists what a built Weft makes public, from the outside, so that one reading serves a release and today's code.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'yaml';
import { startConsole } from '../support/console.ts';
import { tree } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, root } from '../support/world.ts';
import { preloading } from './release.ts';
import { JOURNAL_FILE, journal } from './sites.ts';

const matches = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const readHome = (world, file) => readFileSync(join(world.home, file), 'utf8');
const helpOf = async (world, ...command) => (await world.ok([...command, '--help'])).stdout;

/** A flag's placeholder is prose, so only the fact that it takes a value is listed. */
const flagsIn = (help) =>
  matches(help, /^ {2}(?:-\w, )?(--[a-z-]+(?: <)?)/gm).map((flag) => flag.replace(' <', ' VALUE'));

async function commands(world) {
  const help = await helpOf(world);
  const lines = flagsIn(help).map((flag) => `weft ${flag}`);
  for (const name of matches(help, /^ {2}([a-z-]+) \[options\]/gm)) {
    const own = await helpOf(world, name);
    const [usage] = matches(own, /^Usage: (.*)/gm);
    lines.push(usage, ...flagsIn(own).map((flag) => `weft ${name} ${flag}`));
  }
  return lines;
}

const LOG_VARIABLES = preloading(`
  import { appendFileSync } from 'node:fs';
  const get = (env, name) => {
    if (String(name).startsWith('WEFT_')) appendFileSync('variables.txt', name + '\\n');
    return env[name];
  };
  process.env = new Proxy(process.env, { get, set: (env, name, value) => Reflect.set(env, name, value) });
`);

/** The names of a JSON Schema's properties, as paths, each with the words that it may be. */
function keysInSchema(schema, path = '') {
  if (typeof schema !== 'object' || schema === null) return [];
  const words = (schema.enum ?? []).map((word) => `${path}: ${word}`);
  const named = Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => {
    const innerPath = path ? `${path}.${key}` : key;
    return [innerPath, ...keysInSchema(inner, innerPath)];
  });
  const unnamed = [schema.items, schema.additionalProperties, schema.anyOf, schema.oneOf, schema.allOf].flat();
  return [...words, ...named, ...unnamed.flatMap((inner) => keysInSchema(inner, path))];
}

function crawlFileKeys(world) {
  const schema = JSON.parse(readHome(world, 'crawl.schema.json'));
  const shared = Object.values(schema.definitions ?? {}).flatMap((inner) => keysInSchema(inner, 'rules.fields'));
  return [...keysInSchema(schema), ...shared];
}

function keysInJson(value, path) {
  if (Array.isArray(value)) return value.flatMap((item) => keysInJson(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [`${path}.${key}`, ...keysInJson(inner, `${path}.${key}`)]);
}

const jsonKeysOf = (command, { stdout }) => jsonLines(stdout).flatMap((line) => keysInJson(line, command));

/** The members of each type, which the compiler spells out when it refuses them as something else. */
function typeMembers(world, types) {
  const entry = JSON.stringify(join(world.home, 'dist/apps/library/index.js'));
  const probes = types.map(
    (type) => `export const of${type}: '?' = '' as \`${type}.\${keyof weft.${type} & string}\`;`,
  );
  world.write('probe.mts', [`import type * as weft from ${entry};`, ...probes].join('\n'));
  const flags = ['--noEmit', '--noErrorTruncation', '--strict', '--skipLibCheck', '--module', 'nodenext'];
  const nodeTypes = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const compiler = join(root, 'node_modules/typescript/bin/tsc');
  const { stdout } = spawnSync(process.execPath, [compiler, ...flags, ...nodeTypes, 'probe.mts'], { cwd: world.dir });
  return matches(String(stdout), /"(\w+\.[\w$]+)"/g);
}

async function library(world) {
  const { exports, bin } = JSON.parse(readHome(world, 'package.json'));
  const values = Object.keys(await import(pathToFileURL(join(world.home, exports['.'].default)).href));
  const exported = matches(readHome(world, exports['.'].types), /^export (?:type )?\{([^}]*)\}/gm);
  const names = exported.flatMap((list) => matches(list, /(\w+)\s*(?:,|$)/g));
  const types = names.filter((name) => !values.includes(name));
  return [
    ...Object.keys(bin).map((name) => `bin ${name}`),
    ...Object.keys(exports).map((path) => `import ${join('weft', path)}`),
    ...values.map((name) => `value ${name}`),
    ...types.map((name) => `type ${name}`),
    ...typeMembers(world, types),
  ];
}

function routesIn({ paths }) {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, { parameters = [] }]) => {
      const route = `${method.toUpperCase()} ${path}`;
      const query = parameters.filter((parameter) => parameter.in === 'query');
      return [route, ...query.map(({ name }) => `${route}?${name}`)];
    }),
  );
}

async function askConsole(world) {
  const api = await startConsole(world, [], LOG_VARIABLES);
  const about = await api.get('about');
  const metrics = (await api.send('GET', '/metrics')).text;
  const routes = routesIn(await api.get('openapi.json'));
  for (const path of ['/healthz', '/metrics', '/api/openapi.json']) {
    if ((await api.send('GET', path)).status === 200) routes.push(`GET ${path}`);
  }
  return {
    routes,
    metrics: [...matches(metrics, /^# TYPE (.*)/gm), ...matches(metrics, /^(\w+\{.*\})/gm).map(withoutLabelValues)],
    reasons: Object.keys(about.reasons),
    'export formats': Object.keys(about.formats),
  };
}

const withoutLabelValues = (series) => series.replace(/="[^"]*"/g, '');

async function csvColumns(world) {
  const lines = [];
  for (const format of ['csv', 'links', 'edges', 'broken-links', 'seeds']) {
    const { stdout } = await world.ok(`export journal --format ${format}`);
    lines.push(`${format}: ${stdout.split('\n')[0].trim()}`);
  }
  return lines;
}

async function jsonKeys(world, site) {
  const asked = [
    'list',
    'status journal',
    `why journal ${site.origin}/birds/heron`,
    `why journal ${site.origin}/never`,
    'search journal heron',
    'rank journal',
    'duplicates journal',
    'diff journal slow',
    `try ${site.origin}/birds/heron --delay 0`,
    'retry journal',
    `add journal ${site.origin}/added`,
  ];
  const lines = [];
  for (const command of asked) lines.push(...jsonKeysOf(command.split(' ')[0], await world.ok(`${command} --json`)));
  return lines;
}

async function useCrawls(world) {
  await world.redis();
  const site = await world.site(journal(1));
  const slowSite = await world.site(tree(500, 500));
  world.write('journal.yaml', JOURNAL_FILE);
  const quickly = '--delay 0 --retries 0 --workers 1';
  const finished = await world.ok(`crawl ${site.url} --name journal --config journal.yaml ${quickly} --json`, {
    env: LOG_VARIABLES,
  });
  const worker = await world.ok('worker journal', { env: LOG_VARIABLES });

  const slow = world.start(`crawl ${slowSite.url} --name slow --delay 1s --workers 1 --no-index`);
  await until(() => slowSite.paths().length > 1);
  const running = [
    ...jsonKeysOf('status', await world.ok('status slow --json')),
    ...jsonKeysOf('why', await world.ok(`why slow ${slowSite.origin}/499 --json`)),
  ];
  slow.kill('SIGINT');

  // A variable is not read where its flag is given, so this start has none.
  await world.run('crawl', { env: LOG_VARIABLES });
  const endings = {
    finished,
    "a finished crawl's worker": worker,
    'stopped early': await slow.ended,
    'wrong usage': await world.run('crawl --no-such-flag'),
    'a bad value in a variable': await world.run('console', { env: { ...LOG_VARIABLES, WEFT_CONSOLE_PORT: 'none' } }),
    'no seed could be fetched': await world.run(`crawl ${site.origin}/broken --name none ${quickly} --no-index`),
    '--fail-on was met': await world.run(`crawl ${site.url} --name links ${quickly} --no-index --fail-on broken-links`),
  };
  return {
    'exit codes': Object.entries(endings).map(([ending, { code }]) => `${code}: ${ending}`),
    'CSV columns': await csvColumns(world),
    ...(await askConsole(world)),
    '--json keys': [...jsonKeysOf('crawl', finished), ...running, ...(await jsonKeys(world, site))],
    variables: world.read('variables.txt').trim().split('\n'),
  };
}

/** Each kind of public name, with a sorted line for each. */
export async function surfaceOf(world) {
  const [commandLines, inUse] = await Promise.all([commands(world), useCrawls(world)]);
  const surface = {
    commands: commandLines,
    'crawl file keys': crawlFileKeys(world),
    ...inUse,
    library: await library(world),
    'compose services': Object.keys(parse(readHome(world, 'docker-compose.yml')).services),
  };
  return Object.fromEntries(Object.entries(surface).map(([kind, lines]) => [kind, [...new Set(lines)].sort()]));
}

/** The shell lines under each question of docs/redis.md. */
export function redisExamplesOf(world) {
  const blocks = readHome(world, 'docs/redis.md').matchAll(/^(.*\?)\n\n```sh\n([^`]*)```/gm);
  return Object.fromEntries([...blocks].map(([, question, lines]) => [question, lines]));
}
