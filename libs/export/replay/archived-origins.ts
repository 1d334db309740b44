// Answers a request to one of the archived origins.
import type { IncomingMessage } from 'node:http';
import { collect } from '../../base/bytes/index.ts';
import { messageOf, UserError } from '../../base/index.ts';
import { fingerprint } from '../../model/index.ts';
import { UnreadableRecord } from '../../storage/index.ts';
import { type Addresses, type DatedUrl, PAGE_SCRIPT_PATH, timeOfLabel } from './addresses.ts';
import type { Archive } from './archive.ts';
import { builtFile } from './built-files.ts';
import { copyAt, type ReplayRequest, type StoredCopy } from './copies.ts';
import { type Absence, tooEarly, whyMissing } from './missing.ts';
import { missingPage } from './pages.ts';
import { type Reply, redirectTo, textReply } from './reply.ts';
import { type Asked, storedReply } from './stored-reply.ts';

/** A crawl sends no larger body, so the start of one is enough to find nothing. */
const MAX_BODY_BYTES = 2 * 1024 * 1024;
const PAGE_DESTINATIONS = [undefined, 'document', 'iframe', 'frame'];

async function requestOf(incoming: IncomingMessage, url: string, addresses: Addresses): Promise<ReplayRequest> {
  const { method = 'GET', headers } = incoming;
  const body = await collect(incoming.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES);
  return {
    url: addresses.withOriginalOrigins(url),
    method: method === 'HEAD' ? 'GET' : method,
    contentType: headers['content-type'] ?? '',
    body: Buffer.from(addresses.withOriginalOrigins(body.toString('latin1')), 'latin1'),
  };
}

const isRedirect = ({ status }: StoredCopy): boolean => status === null || (status >= 300 && status < 400);

/** Scripts take the scheme from their page's address, which in a replay is http. */
async function copiesOf(archive: Archive, request: ReplayRequest, isFromScript: boolean): Promise<StoredCopy[]> {
  const copies = await archive.copiesOf(request, isFromScript);
  if (copies.length > 0 || !request.url.startsWith('http:')) return copies;
  const secure = await archive.copiesOf({ ...request, url: request.url.replace('http', 'https') }, isFromScript);
  return secure.filter((copy) => !isRedirect(copy));
}

async function answerFromCopies(
  archive: Archive,
  request: ReplayRequest,
  asked: Asked,
  isPage: boolean,
): Promise<Reply | Absence> {
  const all = await copiesOf(archive, request, asked.isFromScript);
  // Such a redirect led to another spelling of its own URL, as after setting a cookie.
  const leadsToItself = ({ location }: StoredCopy): boolean =>
    Boolean(location) && fingerprint(location ?? '') === fingerprint(request.url);
  const copies = all.filter((copy) => request.method !== 'GET' || !isRedirect(copy) || !leadsToItself(copy));
  const [first] = copies;
  if (!first) return whyMissing(archive, request, isPage);
  // What a page loads is often captured after it.
  const copy = copyAt(copies, timeOfLabel(asked.time)) ?? (isPage ? undefined : first);
  return copy ? storedReply(copy, asked) : tooEarly(request.url, first.at);
}

function missingReply(absence: Absence, asked: Asked, isPage: boolean): Reply {
  const reply = isPage
    ? textReply(404, missingPage(absence, asked, asked.addresses), 'text/html')
    : textReply(404, `${asked.url} is not in the archive (${absence.reason}). ${absence.sentence}\n`);
  return { ...reply, headers: { ...reply.headers, 'x-weft-missing': absence.reason } };
}

export async function answerArchived(
  archive: Archive,
  incoming: IncomingMessage,
  dated: DatedUrl,
  addresses: Addresses,
): Promise<Reply> {
  const { headers } = incoming;
  const destination = headers['sec-fetch-dest']?.toString();
  // Only the viewer's frame keeps a page from leaving for the live web.
  if (destination === 'document') return redirectTo(addresses.inViewer(dated));
  // A service worker could make up responses that have no policy.
  if (headers['service-worker']) return textReply(403, 'A replay runs no service worker.\n');
  if (incoming.url === PAGE_SCRIPT_PATH) return builtFile('page.js');
  const { 'access-control-request-method': method, 'access-control-request-headers': names = '' } = headers;
  if (method)
    return { status: 204, headers: { 'access-control-allow-methods': method, 'access-control-allow-headers': names } };

  const request = await requestOf(incoming, dated.url, addresses);
  const asked = { ...dated, addresses, isFromScript: destination === 'empty', range: headers.range };
  const isPage = PAGE_DESTINATIONS.includes(destination);
  const answer = await answerFromCopies(archive, request, asked, isPage)
    .catch((error: unknown) => {
      if (!(error instanceof UnreadableRecord)) throw error;
      archive.forgetPlaces();
      return answerFromCopies(archive, request, asked, isPage);
    })
    .catch((error: unknown): Absence => {
      if (!(error instanceof UserError)) throw error;
      return { reason: 'unreadable', sentence: 'It was captured, and cannot be read.', detail: messageOf(error) };
    });
  return 'reason' in answer ? missingReply(answer, asked, isPage) : answer;
}
