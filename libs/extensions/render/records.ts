// The WARC records of a rendered page.
import type { Turn } from '../../pipeline/index.ts';
import { derivedRecord, digestOf, exchangeRecords, type PackedRecord } from '../../storage/index.ts';
import type { Resource } from './resource-cache.ts';

/** What rendering leaves for the archive. A page that redirected has only resources. */
export interface Loaded {
  readonly dom?: Buffer;
  readonly screenshot?: Buffer | undefined;
  readonly resources: Iterable<Resource>;
}

const packedInTurn = new WeakMap<Turn, Set<Resource>>();

function resourceRecords(
  { url, requestBody, response }: Resource,
  { settings, credentials, spooler }: Turn,
): PackedRecord[] {
  const { address, protocol, body, truncated } = response;
  const exchange = {
    url,
    date: new Date(response.startedAt).toISOString(),
    address,
    protocol,
    requestHead: credentials?.maskRequest(response.requestHead) ?? response.requestHead,
    requestBody,
    head: credentials?.maskResponse(response.head) ?? response.head,
    body,
    digest: digestOf(body),
    truncated,
  };
  return exchangeRecords(exchange, settings.compress === 'gzip').map(({ type, bytes }) => ({
    type: type === 'request' ? type : 'page-resource',
    bytes: spooler.keep(bytes),
  }));
}

/** A shared file is stored with the first page that loads it, and with later ones until one of them is committed. */
function newResources(resources: Iterable<Resource>, turn: Turn): Resource[] {
  const packed = packedInTurn.get(turn) ?? new Set();
  packedInTurn.set(turn, packed);
  const fresh = [...resources].filter((resource) => !resource.isArchived && !packed.has(resource));
  for (const resource of fresh) packed.add(resource);
  turn.result.afterCommit.push(() => {
    for (const resource of fresh) resource.isArchived = true;
  });
  return fresh;
}

export function recordsOf(url: string, { dom, screenshot, resources }: Loaded, turn: Turn): PackedRecord[] {
  const compress = turn.settings.compress === 'gzip';
  const derived = [
    ...(dom ? [derivedRecord('dom', url, dom, compress)] : []),
    ...(screenshot ? [derivedRecord('screenshot', url, screenshot, compress)] : []),
  ];
  return [
    ...newResources(resources, turn).flatMap((resource) => resourceRecords(resource, turn)),
    ...derived.map(({ type, bytes }) => ({ type, bytes: turn.spooler.keep(bytes) })),
  ];
}
