// What a rendered page loaded, as an index of the archive lists it.
import { inMemory } from '../base/bytes/index.ts';
import type { WarcPointer } from '../model/index.ts';
import { type CrawlFolder, parseHttpResponse, parseRecord, readResponse } from '../storage/index.ts';
import type { IndexedResponse } from './cdxj.ts';

/** `request` is the WARC record of the request that the response at `pointer` answers. */
export async function describeResource(
  folder: CrawlFolder,
  pointer: WarcPointer,
  request: Buffer,
): Promise<IndexedResponse> {
  const { fields, status, headers } = await readResponse(folder, pointer);
  const { block } = parseRecord(request);
  const method = block.toString('latin1', 0, block.indexOf(' '));
  const sent = method === 'POST' ? await parseHttpResponse(block) : undefined;
  return {
    url: fields.get('warc-target-uri')?.[0] ?? '',
    fetchedAt: fields.get('warc-date')?.[0] ?? null,
    digest: fields.get('warc-payload-digest')?.[0] ?? null,
    contentType: headers.get('content-type')?.[0]?.split(';', 1)[0] ?? null,
    status,
    method: method === 'GET' ? undefined : method,
    post: sent && { contentType: sent.headers.get('content-type')?.[0] ?? '', body: await inMemory(sent.body) },
  };
}
