// Copies a fetch out of the crawl's WARC files, with the bytes of its records unchanged.
import { gunzipSync, gzipSync } from 'node:zlib';
import { messageOf, UserError } from '../base/index.ts';
import type { WarcPointer } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { parseRecord } from '../storage/index.ts';

const GZIP_START = Buffer.from([0x1f, 0x8b, 0x08]);
const RECORD_START = Buffer.from('WARC/1.1\r\n');
/** How far back to look for a request: most are short, but cookies can make one long. */
const LOOK_BACK_BYTES = [2048, 1 << 16, 1 << 21];

const isGzip = (stored: Buffer): boolean => stored[0] === GZIP_START[0];

function isRequestOf(candidate: Buffer, id: string | undefined): boolean {
  try {
    return parseRecord(candidate).fields.get('warc-concurrent-to')?.[0] === id;
  } catch {
    return false;
  }
}

/** The log points only at the response. Its request is the record that ends where the response starts. */
function findRequest(before: Buffer, response: Buffer): Buffer | undefined {
  const id = parseRecord(response).fields.get('warc-record-id')?.[0];
  const start = isGzip(response) ? GZIP_START : RECORD_START;
  for (let at = before.lastIndexOf(start); at >= 0; at = at === 0 ? -1 : before.lastIndexOf(start, at - 1)) {
    if (isRequestOf(before.subarray(at), id)) return before.subarray(at);
  }
  return undefined;
}

export async function readExchange(
  folder: CrawlFolder,
  { file, offset, length }: WarcPointer,
  compress: boolean,
): Promise<{ request: Buffer; response: Buffer }> {
  function recode(stored: Buffer): Buffer {
    if (isGzip(stored) === compress) return stored;
    return compress ? gzipSync(stored) : gunzipSync(stored);
  }
  try {
    for (const reach of LOOK_BACK_BYTES.map((each) => Math.min(each, offset))) {
      const bytes = await folder.slice(file, offset - reach, reach + length);
      const response = bytes.subarray(reach);
      const request = findRequest(bytes.subarray(0, reach), response);
      if (request) return { request: recode(request), response: recode(response) };
    }
    throw new Error('its request is missing');
  } catch (error) {
    throw new UserError(`Cannot copy the record at byte ${offset} of ${file}: ${messageOf(error)}`);
  }
}
