// An export is `weft export` in a process of its own, so it has the command's formats and never holds up the server.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { LRUCache } from 'lru-cache';
import { flagOf } from '../../libs/config/index.ts';
import { isFolderFormat } from '../../libs/export/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import { HttpError } from './http-error.ts';
import { lowerPriority } from './priority.ts';

const MAX_AT_ONCE = 8;
const KEPT_SUMMARIES = 100;
const TICKET_MS = 60_000;
const MAIN = fileURLToPath(new URL('../cli/main.js', import.meta.url));
/** Formats whose name is not the ending of their file. */
const ENDINGS: Readonly<Record<string, string>> = {
  links: 'links.csv',
  edges: 'edges.csv',
  seeds: 'seeds.csv',
  'broken-links': 'broken-links.csv',
  chunks: 'chunks.jsonl',
  warc: 'warc.gz',
};

export type ExportRequest = { readonly format: string } & Readonly<Record<string, unknown>>;

export interface Download {
  readonly fileName: string;
  /** It fails if the export does, so that a part is never taken for the whole. Destroying it ends the export. */
  readonly body: Readable;
  /** What the export said at its end: what it wrote and left out, or why it failed. */
  readonly summary: Promise<string[]>;
}

/** Each value is joined to its flag, so none can be read as another flag. */
const flagsOf = (request: ExportRequest): string[] =>
  Object.entries(request).flatMap(([key, value]) =>
    [value || []].flat().map((item) => (item === true ? flagOf(key) : `${flagOf(key)}=${item}`)),
  );

/** The messages of a JSON log, and the plain line in which a command says why it failed. */
function messagesIn(stderr: string): { logged: string[]; failure: string } {
  const lines = stderr.split('\n').slice(0, -1);
  const isLogged = (line: string): boolean => line.startsWith('{"level":');
  return {
    logged: lines.filter(isLogged).map((line): string => JSON.parse(line).msg),
    failure: lines.find((line) => !isLogged(line))?.replace(/^weft: /, '') || 'The export was cut off.',
  };
}

/** The command's output, which ends when the command has succeeded. */
function run(folder: CrawlFolder, flags: readonly string[]): Omit<Download, 'fileName'> {
  const place = [`--data=${dirname(folder.path)}`, '--log-level=info', '--log-format=json', '--', folder.name];
  const child = spawn(process.execPath, [MAIN, 'export', ...flags, ...place], { stdio: ['ignore', 'pipe', 'pipe'] });
  lowerPriority(child.pid);
  const output = child.stdout.pipe(new PassThrough(), { end: false });
  const finish = async (): Promise<string[]> => {
    const [[code], stderr] = await Promise.all([once(child, 'close'), text(child.stderr)]);
    const { logged, failure } = messagesIn(stderr);
    if (code !== 0) throw new HttpError(code === 2 ? 400 : 409, failure);
    output.end();
    return logged;
  };
  const summary = finish().catch((error: Error) => {
    output.destroy(error);
    return [error.message];
  });
  output.on('close', () => {
    child.kill('SIGKILL');
    child.stdout.destroy();
  });
  return { body: output, summary };
}

async function zipOf(directory: string): Promise<Readable> {
  const zip = new (await import('yazl')).ZipFile();
  const body = zip.outputStream as Readable;
  zip.on('error', (error: Error) => body.destroy(error));
  let reading: Readable | undefined;
  body.on('close', () => reading?.destroy());
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    zip.addReadStreamLazy(relative(directory, path), { compressionLevel: 1 }, (give) => {
      reading = createReadStream(path).on('error', (error) => body.destroy(error));
      give(null, reading);
    });
  }
  zip.end();
  return body;
}

export class Exports {
  private readonly open = new Set<Readable>();
  private readonly scratches = new Set<string>();
  private readonly summaries = new LRUCache<string, Download['summary']>({ max: KEPT_SUMMARIES });
  private readonly tickets = new LRUCache<string, Download>({
    ttl: TICKET_MS,
    ttlAutopurge: true,
    dispose: ({ body }, _, reason) => reason === 'expire' && body.destroy(),
  });

  /** Resolves at the first byte, so that wrong options are refused before any download starts. */
  async start(folder: CrawlFolder, request: ExportRequest, signal: AbortSignal): Promise<Download> {
    if (this.open.size >= MAX_AT_ONCE) throw new HttpError(429, `${MAX_AT_ONCE} exports are running. Wait for one.`);
    const { format } = request;
    if (isFolderFormat(format)) {
      return { fileName: `${folder.name}.${format}.zip`, ...(await this.zipped(folder, request, signal)) };
    }
    const { body, summary } = run(folder, flagsOf(request));
    await this.untilFirstByte(body, signal);
    const ending = Object.hasOwn(ENDINGS, format) ? ENDINGS[format] : format;
    return { fileName: `${folder.name}.${ending}`, body, summary };
  }

  /** A browser's download carries no header, so it shows a ticket, which is good once. */
  issueTicket(download: Download): string {
    const ticket = randomBytes(24).toString('hex');
    this.tickets.set(ticket, download);
    this.summaries.set(ticket, download.summary);
    return ticket;
  }

  redeemTicket(ticket: string): Download {
    const download = this.tickets.get(ticket);
    if (!download) throw new HttpError(404, 'This download was used or is too old. Ask for the export again.');
    this.tickets.delete(ticket);
    return download;
  }

  /** Waits until the export has ended. */
  summaryOf(ticket: string): Promise<string[]> {
    const summary = this.summaries.get(ticket);
    if (!summary) throw new HttpError(404, 'There is no such export.');
    return summary;
  }

  async close(): Promise<void> {
    for (const body of this.open) body.destroy();
    await Promise.all([...this.scratches].map((scratch) => this.clear(scratch)));
  }

  private track(body: Readable): Readable {
    this.open.add(body);
    return body.on('close', () => this.open.delete(body)).on('error', () => {});
  }

  private async untilFirstByte(body: Readable, signal: AbortSignal): Promise<Readable> {
    await once(this.track(body), 'readable', { signal }).catch((error: unknown) => {
      body.destroy();
      throw signal.aborted ? new HttpError(400, 'The export was called off.') : error;
    });
    return body;
  }

  private async zipped(
    folder: CrawlFolder,
    request: ExportRequest,
    signal: AbortSignal,
  ): Promise<Omit<Download, 'fileName'>> {
    const scratch = await mkdtemp(join(tmpdir(), 'weft-export-'));
    this.scratches.add(scratch);
    try {
      const { body: output, summary } = run(folder, [...flagsOf(request), `--out=${scratch}`]);
      await text(await this.untilFirstByte(output, signal));
      const lines = (await summary).map((line) => line.replace(` to ${scratch}`, ''));
      const body = this.track(await zipOf(scratch)).on('close', () => this.clear(scratch));
      return { body, summary: Promise.resolve(lines) };
    } catch (error) {
      await this.clear(scratch);
      throw error;
    }
  }

  private async clear(scratch: string): Promise<void> {
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 }).catch(() => {});
    this.scratches.delete(scratch);
  }
}
