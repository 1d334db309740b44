// Answers a request to the viewer: the page round the frame in which archived pages run.
import { parseSeed } from '../../seeds/index.ts';
import { seedRows } from '../../storage/index.ts';
import type { Addresses } from './addresses.ts';
import type { Archive } from './archive.ts';
import { builtFile } from './built-files.ts';
import { plainRequest } from './copies.ts';
import { barOf, seedsPage, viewerPage } from './pages.ts';
import { type Reply, redirectTo, textReply } from './reply.ts';
import { versionsOf } from './versions.ts';

const MAX_SEEDS_LISTED = 200;

async function answerFront({ folder }: Archive, time: string, addresses: Addresses): Promise<Reply> {
  const seeds = new Set<string>();
  for await (const { url } of seedRows(folder)) {
    if (url) seeds.add(url);
    if (seeds.size === MAX_SEEDS_LISTED) break;
  }
  const [url] = seeds;
  if (url && seeds.size === 1) return redirectTo(addresses.inViewer({ url, time }));
  return textReply(200, seedsPage(folder.name, [...seeds], time, addresses), 'text/html');
}

/** An address as a person types it. With no scheme it means the one that the archive has. */
async function answerTyped(archive: Archive, typed: string, time: string, addresses: Addresses): Promise<Reply> {
  const seed = parseSeed(typed);
  if (!('url' in seed)) return textReply(400, `${JSON.stringify(typed)} is not the address of a page.\n`);
  const fragment = /#.*/s.exec(typed)?.[0] ?? '';
  const spellings = /^\s*https?:/i.test(typed)
    ? []
    : ['https', 'http'].map((each) => seed.url.replace(/^https?/, each));
  const captured = await Promise.all(spellings.map((url) => archive.copiesOf(plainRequest(url))));
  const url = spellings.find((_, n) => captured[n]?.length) ?? seed.url;
  return redirectTo(new URL(addresses.inViewer({ url: url + fragment, time })).href);
}

/** `time` is the one at which the replay begins. */
export async function answerViewer(archive: Archive, path: string, time: string, addresses: Addresses): Promise<Reply> {
  const shown = addresses.shownAt(path);
  if (shown) return textReply(200, viewerPage(shown), 'text/html');
  const { pathname, searchParams } = new URL(addresses.viewer + path);
  if (pathname === '/') return answerFront(archive, time, addresses);
  if (pathname === '/viewer.js') return builtFile('viewer.js');
  if (pathname === '/viewer.css') return builtFile('viewer.css');
  if (pathname === '/open') {
    return answerTyped(archive, searchParams.get('url') ?? '', searchParams.get('time') ?? time, addresses);
  }
  const described = pathname === '/bar' && addresses.shownAt(searchParams.get('path') ?? '');
  if (!described) return textReply(404, `There is nothing at ${pathname}. A page is at /latest/URL.\n`);
  const versions = versionsOf(await archive.copiesOf(plainRequest(described.url)));
  return textReply(200, barOf(archive.folder.name, described, versions, addresses), 'text/html');
}
