// A crawl's values, as the page shows them. Crawled text is only ever a text node.
import type { VNode } from 'preact';
import { formatCount, formatDuration, printable } from '../../../../libs/base/index.ts';
import type { ApiStatus } from '../../schemas.ts';
import { linkTo } from '../address.ts';

export { formatCount, formatDuration, formatSize, plural } from '../../../../libs/base/index.ts';

export const formatRate = (rate: number): string =>
  rate >= 100 ? formatCount(Math.round(rate)) : String(Number(rate.toFixed(1)));

export const formatTime = (time: string): string => new Date(time).toLocaleTimeString([], { hourCycle: 'h23' });

export const ago = (time: string): string =>
  `${formatDuration(Math.max(1000, Math.round((Date.now() - Date.parse(time)) / 1000) * 1000))} ago`;

/** `maxPages` becomes `Max pages`. */
export const labelOf = (key: string): string =>
  key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());

/** For reading only: an address in its own script, with nothing that turns the text around. */
export function readable(url: string): string {
  try {
    return printable(decodeURI(url));
  } catch {
    return url;
  }
}

export function StateBadge({ status: { state, endedBy } }: { status: ApiStatus }): VNode {
  const limit = state === 'finished' && endedBy && endedBy !== 'complete' && ` at ${endedBy.replace('-', ' ')}`;
  return (
    <span class={`badge state ${state}`}>
      {state}
      {limit}
    </span>
  );
}

function toneOf(status: number): string {
  if (status >= 400) return 'warn';
  return status >= 300 ? 'info' : 'good';
}

export function OutcomeBadge(page: { status: number | null; reason: string | null; outcome?: string | null }): VNode {
  const { status, reason, outcome } = page;
  if (reason) return <span class={`badge ${outcome === 'skipped' ? '' : 'bad'}`}>{reason}</span>;
  if (status === null) return <span class="badge">not fetched</span>;
  return <span class={`badge ${toneOf(status)}`}>{status}</span>;
}

/** Leads to the page's record here, never to the crawled site. */
export function LinkToPage({ name, url, title }: { name: string; url: string; title?: string | null }): VNode {
  return (
    <a class="page-link" href={linkTo(name, 'page', { url })} title={url}>
      {title && <bdi class="title">{title}</bdi>}
      <span class={title ? 'url under' : 'url'}>{readable(url)}</span>
    </a>
  );
}

export const Bar = ({ share }: { share: number }): VNode => (
  <span class="bar" aria-hidden="true">
    <span style={{ width: `${Math.min(100, share * 100)}%` }} />
  </span>
);
