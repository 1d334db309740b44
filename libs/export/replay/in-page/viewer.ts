// Runs in the viewer, and keeps its address, title and bar in step with the page in its frame.
import { Addresses, type DatedUrl } from '../addresses.ts';
import type { PageReport } from './report.ts';

const addresses = new Addresses(location.host);
const bar = document.querySelector('header') as HTMLElement;
const notice = document.querySelector('[role=alert]') as HTMLElement;
const frame = document.querySelector('iframe') as HTMLIFrameElement;

/** Where the frame is going, until its page says that it is there. */
let destination: DatedUrl | undefined;

const ownPath = (): string => location.href.slice(location.origin.length);

function warn(text: string): void {
  notice.textContent = text;
  notice.hidden = text === '';
}

async function fillBar(): Promise<void> {
  const path = ownPath();
  const markup = await (await fetch(`/bar?${new URLSearchParams({ path })}`)).text();
  if (path === ownPath()) bar.innerHTML = markup;
}

/** The bar comes first, since asking for it tells the server of a route, which the frame's request does not. */
async function show(): Promise<void> {
  const shown = addresses.shownAt(ownPath()) as DatedUrl;
  await fillBar();
  frame.contentWindow?.location.replace(addresses.replayed(shown));
}

function arriveAt(shown: DatedUrl, title = ''): void {
  document.title = title || shown.url;
  if (addresses.inViewer(shown) === location.href) return;
  history.replaceState(null, '', addresses.inViewer(shown));
  void fillBar();
}

function onReport({ source, data }: MessageEvent<Partial<PageReport> | null>): void {
  if (source !== frame.contentWindow || typeof data?.href !== 'string') return;
  const shown = addresses.original(data.href);
  destination = data.isDestination ? shown : undefined;
  if (!shown || data.isDestination) return;
  warn('');
  arriveAt(shown, String(data.title ?? ''));
}

frame.addEventListener('load', () => destination && arriveAt(destination));
addEventListener('message', onReport);
addEventListener('hashchange', show);
addEventListener('securitypolicyviolation', ({ blockedURI }) => {
  warn(`The page tried to leave the archive for ${blockedURI || 'another address'}, and was stopped.`);
});
void show();
