// WACZ 1.1.1: a ZIP file of a WARC file, its CDXJ index, a list of pages and a manifest.

import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { type PassThrough, Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import { hasContentPart, typeToReadAs } from '../../content/readers/index.ts';
import { isSuccess, type PageRecord } from '../../model/index.ts';
import { digestOf } from '../../storage/index.ts';
import type { Chunks, ExportJob } from '../job.ts';
import { jsonOf } from '../jsonl.ts';
import { LineSorter } from '../line-sorter.ts';
import { contentOfRecord } from '../pages.ts';
import { batched } from '../stream.ts';
import { cdxjLine } from './cdxj.ts';
import { EXPORTING_SOFTWARE, WarcExport, type WarcListener } from './warc.ts';

const WARC = 'data.warc.gz';

interface Resource {
  readonly name: string;
  readonly path: string;
  readonly hash: string;
  readonly bytes: number;
}

/** The ZIP's entries by path. Each needs those before it to have been read to their end. */
function entriesOf(job: ExportJob, scratch: string): Record<string, Chunks> {
  const index = new LineSorter(join(scratch, 'index'));
  const pages = new LineSorter(join(scratch, 'pages'));
  const resources: Resource[] = [];
  let mainPage: { url: string; depth: number; ts: string } | undefined;
  let manifest = '';

  const onResponse: WarcListener['onResponse'] = async (response, place) => index.add(await cdxjLine(response, place));

  async function onPage(record: PageRecord, ts: string): Promise<void> {
    if (!isSuccess(record) || !hasContentPart(typeToReadAs(record), 'article')) return;
    if (!mainPage || record.depth < mainPage.depth) mainPage = { url: record.url, depth: record.depth, ts };
    const content = job.options.text ? await contentOfRecord(job, record) : undefined;
    const text = content?.article()?.text;
    await pages.add(jsonOf({ url: record.url, ts, title: content?.title ?? record.title ?? undefined, text }));
  }

  async function* pageList(): Chunks {
    const header = {
      format: 'json-pages-1.0',
      id: 'pages',
      title: 'All Pages',
      hasText: job.options.text || undefined,
    };
    yield `${jsonOf(header)}\n`;
    yield* pages.sorted();
  }

  /** Passes an entry through, and then lists it in the manifest with its hash and size. */
  async function* listed(path: string, chunks: Chunks): Chunks {
    const hash = createHash('sha256');
    let bytes = 0;
    for await (const batch of batched(chunks)) {
      hash.update(batch);
      bytes += batch.length;
      yield batch;
    }
    resources.push({ name: basename(path), path, hash: `sha256:${hash.digest('hex')}`, bytes });
  }

  async function* dataPackage(): Chunks {
    const about = { title: job.folder.name, created: new Date().toISOString(), software: EXPORTING_SOFTWARE };
    const start = { mainPageUrl: mainPage?.url, mainPageDate: mainPage?.ts };
    manifest = JSON.stringify(
      { profile: 'data-package', wacz_version: '1.1.1', ...about, ...start, resources },
      null,
      2,
    );
    yield manifest;
  }

  async function* dataPackageDigest(): Chunks {
    yield JSON.stringify({ path: 'datapackage.json', hash: digestOf(Buffer.from(manifest)) }, null, 2);
  }

  const contents = Object.entries({
    [`archive/${WARC}`]: new WarcExport(job, WARC, { onResponse, onPage }).chunks(),
    'indexes/index.cdx': index.sorted(),
    'pages/pages.jsonl': pageList(),
  });
  return {
    ...Object.fromEntries(contents.map(([path, chunks]) => [path, listed(path, chunks)])),
    'datapackage.json': dataPackage(),
    'datapackage-digest.json': dataPackageDigest(),
  };
}

export async function* write(job: ExportJob): Chunks {
  const scratch = await mkdtemp(join(tmpdir(), 'weft-wacz-'));
  const zip = new ZipFile();
  const output = zip.outputStream as PassThrough;
  const fail = (error: Error): void => void output.destroy(error);
  let entry: Readable | undefined;
  try {
    zip.on('error', fail);
    for (const [path, chunks] of Object.entries(entriesOf(job, scratch))) {
      // The WARC file is stored as it is, so that a replay tool can read any range of it.
      zip.addReadStreamLazy(path, { compress: !path.endsWith('.gz') }, (give) => {
        entry = Readable.from(chunks, { objectMode: false }).on('error', fail);
        give(null, entry);
      });
    }
    zip.end();
    yield* output;
  } finally {
    if (entry && !entry.closed) await new Promise((resolve) => entry?.once('close', resolve).destroy());
    await rm(scratch, { recursive: true, force: true });
  }
}
