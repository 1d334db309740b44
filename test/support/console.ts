import { accessSync, constants } from 'node:fs';
import { request } from 'node:http';
import { delimiter, join } from 'node:path';
import { until } from './until.ts';

/** Calls a console as a program would. Unlike fetch, it sends the path and every header as they are given. */
export function clientOf(url, token = undefined) {
  const { hostname, port } = new URL(url);
  const send = (method, path, body = undefined, headers = {}) =>
    new Promise((resolve, reject) => {
      const usual = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
      const options = { hostname, port, method, path, agent: false, headers: { ...usual, ...headers } };
      const answer = async (response) => {
        const bytes = Buffer.concat(await response.toArray());
        const isJson = bytes.length > 0 && response.headers['content-type']?.startsWith('application/json');
        const text = bytes.toString();
        return {
          status: response.statusCode,
          headers: response.headers,
          bytes,
          text,
          body: isJson && JSON.parse(text),
        };
      };
      request(options, (response) => resolve(answer(response)))
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  const ok = async (method, path, body = undefined) => {
    const answer = await send(method, `/api/${path}`, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.text}`);
    return answer.body;
  };
  return {
    url,
    send,
    ok,
    get: (path) => ok('GET', path),
    post: (path, body = undefined) => ok('POST', path, body),
    /** Waits for a status that passes the test. */
    status: (name, test) => until(async () => [await ok('GET', `crawls/${name}`)].find(test), { every: 100 }),
  };
}

/** `weft console` on a free port, with one worker for each crawl that it runs. */
export async function startConsole(world, flags = [], env = {}) {
  const run = world.start(['console', '--port', 0, '--json', '--workers', 1, ...flags], { env });
  await until(() => run.stdout.endsWith('\n') || run.code !== undefined);
  if (run.code !== undefined) throw new Error(run.stderr);
  return { run, ...clientOf(JSON.parse(run.stdout).url, env.WEFT_CONSOLE_TOKEN) };
}

export const isFinished = ({ state, processes }) => state === 'finished' && processes.length === 0;

/** Lets a console's crawls reach every site of a test. */
export const LOOPBACK = ['--allow-private', '127.9.0.0/16'];

/** Runs a crawl in the console to its end. */
export async function crawlWith(api, options) {
  await api.post('crawls', { options: { delay: 0, traps: 'off', ...options } });
  return api.status(options.name, isFinished);
}

function isProgram(path) {
  try {
    return accessSync(path, constants.X_OK) === undefined;
  } catch {
    return false;
  }
}

/** The browser that CHROME_BIN names, or else the first on PATH. */
export const browserPath =
  process.env.CHROME_BIN ||
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name)))
    .find(isProgram);
