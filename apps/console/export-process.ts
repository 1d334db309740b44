// An export is `weft export` in a process of its own, so it has the command's formats and never holds up the server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { flagOf } from '../../libs/config/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import { HttpError } from './http-error.ts';
import { lowerPriority } from './priority.ts';
import type { ApiExportEnding } from './schemas.ts';

const MAIN = fileURLToPath(new URL('../cli/main.js', import.meta.url));
const USAGE_EXIT_CODE = 2;
/** An export that fails within this much is refused with its cause, where a longer one can only be cut off. */
const HELD_BYTES = 1 << 20;

/** The options of `weft export`, and `partial` to keep what an export that fails has written. */
export type ExportRequest = { readonly format: string; readonly partial?: boolean } & Readonly<Record<string, unknown>>;

export interface ExportProcess {
  /** It fails if the export does, so that a part is never taken for the whole. Destroying it ends the export. */
  readonly body: Readable;
  /** Resolves when the export has ended or written its first megabyte, and rejects if it has failed by then. */
  readonly underWay: Promise<unknown>;
  readonly ending: Promise<ApiExportEnding>;
}

/** Each value is joined to its flag, so none can be read as another flag. */
const flagsOf = (options: object): string[] =>
  Object.entries(options).flatMap(([key, value]) =>
    [value || []].flat().map((item) => (item === true ? flagOf(key) : `${flagOf(key)}=${item}`)),
  );

/** From the messages of a JSON log, and the plain line in which a command says why it failed. */
function endingOf(code: number | null, stderr: string): ApiExportEnding {
  const lines = stderr.split('\n').slice(0, -1);
  const isLogged = (line: string): boolean => line.startsWith('{"level":');
  if (code !== 0)
    return failedWith(lines.find((line) => !isLogged(line))?.replace(/^weft: /, '') || 'The export was cut off.');
  const logged = lines.filter(isLogged).map((line): { msg: string; count?: number } => JSON.parse(line));
  const count = logged.find((line) => line.count !== undefined)?.count ?? null;
  return { summary: logged.map(({ msg }) => msg), count, failure: null };
}

const failedWith = (failure: string): ApiExportEnding => ({ summary: [failure], count: null, failure });

export function spawnExport(folder: CrawlFolder, { partial, ...options }: ExportRequest): ExportProcess {
  const place = [`--data=${dirname(folder.path)}`, '--log-level=info', '--log-format=json', '--', folder.name];
  const args = [MAIN, 'export', ...flagsOf(options), ...place];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  lowerPriority(child.pid);
  const body = child.stdout.pipe(new PassThrough({ highWaterMark: HELD_BYTES }), { end: false });
  body.on('close', () => {
    child.kill('SIGKILL');
    child.stdout.destroy();
  });
  const finish = async (): Promise<ApiExportEnding> => {
    const [[code], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)]);
    const ending = endingOf(code, stderr);
    const isMisuse = code === USAGE_EXIT_CODE;
    if (ending.failure && (isMisuse || !partial)) throw new HttpError(isMisuse ? 400 : 409, ending.failure);
    body.end();
    return ending;
  };
  const finished = finish();
  const hasWrittenEnough = new Promise<void>((resolve) => {
    let bytes = 0;
    child.stdout.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes >= HELD_BYTES) resolve();
    });
  });
  const ending = finished.catch((error: Error) => {
    body.destroy(error);
    return failedWith(error.message);
  });
  return { body, underWay: Promise.race([finished, hasWrittenEnough]), ending };
}
