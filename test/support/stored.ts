// Builds a crawl's folder from pages, as workers would have left it, with no server and no Redis.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { isHtml, readHtml } from '../../libs/content/index.ts';
import { BLANK_RECORD, fingerprint, type PageRecord, pathOf } from '../../libs/model/index.ts';
import {
  ArchiveWriter,
  type Capture,
  CrawlFolder,
  digestOf,
  exchangeRecords,
  type LogKind,
  useAwsVariables,
} from '../../libs/storage/index.ts';
import { serveS3 } from './s3.ts';

/** A URL and whatever of its record matters to the test. With no `body`, no response came. */
export interface PageToStore extends Partial<PageRecord> {
  readonly url: string;
  readonly body?: string | Buffer;
  readonly kind?: LogKind;
  /** The Content-Type header: HTML unless given. */
  readonly type?: string;
  readonly gzip?: boolean;
  /** Further header lines of the request, each with its CRLF. */
  readonly sent?: string;
  /** The same, of the response. */
  readonly received?: string;
  /** Makes it a rendered page, which stored these. */
  readonly loaded?: readonly LoadedResource[];
}

interface LoadedResource {
  readonly url: string;
  readonly body: string;
  readonly type?: string;
  /** The body of a POST. */
  readonly sent?: string;
}

const DATE = '2026-01-02T03:04:05.678Z';

function resourceRecords(
  { url, body: text, type = 'text/plain', sent = '' }: LoadedResource,
  date: string,
  compress: boolean,
) {
  const body = Buffer.from(text);
  const requestHead = Buffer.from(
    `${sent ? 'POST' : 'GET'} ${pathOf(url)} HTTP/1.1\r\nContent-Type: text/plain\r\n\r\n`,
  );
  const head = Buffer.from(`HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\n\r\n`);
  const exchange = { url, date, requestHead, requestBody: Buffer.from(sent), head, body, digest: digestOf(body) };
  const [request, { bytes }] = exchangeRecords(exchange, compress);
  return [request, { type: 'page-resource', bytes }];
}

function captureOf(page: PageToStore, compress: boolean): Capture {
  const { body: given, kind = 'page', type = 'text/html', gzip, sent = '', received = '', loaded, ...known } = page;
  const { url, status = 200 } = known;
  const key = String(fingerprint(url));
  if (given === undefined) return { kind, key, record: { ...BLANK_RECORD, seed: url, ...known }, records: [] };
  const content = Buffer.from(given);
  const body = gzip ? gzipSync(content) : content;
  const contentType = type.split(';')[0] ?? type;
  const html = isHtml(contentType) ? readHtml(content, { url, contentType: type, agents: [] }) : undefined;
  const digest = digestOf(body);
  const record: PageRecord = {
    ...BLANK_RECORD,
    ...{ status, outcome: 'fetched', seed: url, contentType, bytes: body.length, digest, fetchedAt: DATE, ms: 1 },
    ...(html && { title: html.title, charset: html.encoding.charset }),
    ...(gzip && { contentDigest: digestOf(content) }),
    ...(loaded && { rendered: true }),
    ...known,
  };
  const headers = `Content-Type: ${type}\r\nContent-Length: ${body.length}\r\n${gzip ? 'Content-Encoding: gzip\r\n' : ''}`;
  const requestHead = Buffer.from(`GET ${pathOf(url)} HTTP/1.1\r\nHost: ${new URL(url).host}\r\n${sent}\r\n`);
  const head = Buffer.from(`HTTP/1.1 ${status} Status\r\n${headers}${received}\r\n`);
  const exchange = { url, date: DATE, address: '192.0.2.1', requestHead, head, body, digest, truncated: null };
  const resources = (loaded ?? []).flatMap((resource) => resourceRecords(resource, record.fetchedAt, compress));
  return { kind, key, record, records: [...exchangeRecords(exchange, compress), ...resources] };
}

/** An empty folder that is removed when the running test ends. */
export async function scratchFolder(): Promise<string> {
  const path = await mkdtemp(join(tmpdir(), 'weft-test-'));
  onTestFinished(() => rm(path, { recursive: true, force: true }));
  return path;
}

let leases = 0;

/** Adds pages to a crawl under a later lease than all before, so they supersede those of the same URL. */
export async function storePages(folder: CrawlFolder, pages: readonly PageToStore[], compress = true): Promise<void> {
  const stamp = { lease: `lease-${++leases}`, leasedAt: leases };
  const writer = new ArchiveWriter(folder, {
    writer: `test${String(leases).padStart(6, '0')}`,
    compress,
    software: 'weft',
  });
  await writer.write(
    pages.map((page) => captureOf(page, compress)),
    stamp,
  );
  await writer.close();
}

/** A crawl named `stored` with these pages, removed when the running test ends. */
export async function storedCrawl(pages: readonly PageToStore[], { compress = true } = {}): Promise<CrawlFolder> {
  const folder = await CrawlFolder.create(await scratchFolder(), 'stored');
  await storePages(folder, pages, compress);
  return folder;
}

/** An empty crawl named `n` in a store that ends with the running test. */
export async function crawlInStore() {
  const s3 = await serveS3();
  onTestFinished(s3.close);
  useAwsVariables(s3.env);
  const folder = await CrawlFolder.create(await scratchFolder(), 'n', 's3://pages/p');
  s3.requests.length = 0;
  return { s3, folder };
}
