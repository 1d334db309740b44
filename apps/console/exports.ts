// The exports that are running, and the tickets by which a browser downloads them.
import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import type { Readable } from 'node:stream';
import { LRUCache } from 'lru-cache';
import { unlessAborted } from '../../libs/base/index.ts';
import { isFolderFormat } from '../../libs/export/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import { type ExportProcess, type ExportRequest, spawnExport } from './export-process.ts';
import { HttpError } from './http-error.ts';
import type { ApiExportEnding } from './schemas.ts';

const MAX_AT_ONCE = 8;
const KEPT_ENDINGS = 100;
const TICKET_MS = 60_000;
/** Formats whose name is not the extension of their file. */
const EXTENSIONS: Readonly<Record<string, string>> = {
  links: 'links.csv',
  edges: 'edges.csv',
  seeds: 'seeds.csv',
  'broken-links': 'broken-links.csv',
  chunks: 'chunks.jsonl',
  warc: 'warc.gz',
};

type Output = Pick<ExportProcess, 'body' | 'ending'>;

export interface Download extends Output {
  readonly fileName: string;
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
  private readonly endings = new LRUCache<string, Download['ending']>({ max: KEPT_ENDINGS });
  private readonly tickets = new LRUCache<string, Download>({
    ttl: TICKET_MS,
    ttlAutopurge: true,
    dispose: ({ body }, _, reason) => reason === 'expire' && body.destroy(),
  });

  /** Wrong options, and an export that fails early, are refused before any download starts. */
  async start(folder: CrawlFolder, request: ExportRequest, signal: AbortSignal): Promise<Download> {
    if (this.open.size >= MAX_AT_ONCE) throw new HttpError(429, `${MAX_AT_ONCE} exports are running. Wait for one.`);
    const { format, partial } = request;
    const stem = partial ? `${folder.name}.partial` : folder.name;
    if (isFolderFormat(format))
      return { fileName: `${stem}.${format}.zip`, ...(await this.zipped(folder, request, signal)) };
    const extension = Object.hasOwn(EXTENSIONS, format) ? EXTENSIONS[format] : format;
    return { fileName: `${stem}.${extension}`, ...(await this.run(folder, request, signal)) };
  }

  /** A browser's download carries no header, so it shows a ticket, which is good once. */
  issueTicket(download: Download): string {
    const ticket = randomBytes(24).toString('hex');
    this.tickets.set(ticket, download);
    this.endings.set(ticket, download.ending);
    return ticket;
  }

  redeemTicket(ticket: string): Download {
    const download = this.tickets.get(ticket);
    if (!download) throw new HttpError(404, 'This download was used or is too old. Ask for the export again.');
    this.tickets.delete(ticket);
    if (download.body.errored) throw download.body.errored;
    return download;
  }

  /** Waits until the export has ended. */
  endingOf(ticket: string): Promise<ApiExportEnding> {
    const ending = this.endings.get(ticket);
    if (!ending) throw new HttpError(404, 'There is no such export.');
    return ending;
  }

  async close(): Promise<void> {
    for (const body of this.open) body.destroy();
    await Promise.all([...this.scratches].map((scratch) => this.clear(scratch)));
  }

  private track(body: Readable): Readable {
    this.open.add(body);
    return body.on('close', () => this.open.delete(body)).on('error', () => {});
  }

  private async run(folder: CrawlFolder, request: ExportRequest, signal: AbortSignal): Promise<Output> {
    const { body, underWay, ending } = spawnExport(folder, request);
    this.track(body);
    await unlessAborted(signal, underWay);
    if (!signal.aborted) return { body, ending };
    body.destroy();
    throw new HttpError(400, 'The export was called off.');
  }

  private async zipped(folder: CrawlFolder, request: ExportRequest, signal: AbortSignal): Promise<Output> {
    const scratch = await mkdtemp(join(tmpdir(), 'weft-export-'));
    this.scratches.add(scratch);
    try {
      const written = await this.run(folder, { ...request, out: scratch }, signal);
      const ending = await written.ending;
      written.body.destroy();
      const summary = ending.summary.map((line) => line.replace(` to ${scratch}`, ''));
      const body = this.track(await zipOf(scratch)).on('close', () => this.clear(scratch));
      return { body, ending: Promise.resolve({ ...ending, summary }) };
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
