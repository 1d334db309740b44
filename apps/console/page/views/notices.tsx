// What a person should know before reading a crawl's counts.
import type { VNode } from 'preact';
import type { ApiDamage, ApiRecord, ApiStatus } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath } from '../api.ts';
import { useFollowed, useLoad } from '../loading.ts';
import { formatCount, plural } from '../parts/labels.tsx';
import { LimitNotice } from './limit.tsx';
import type { ViewProps } from './view.ts';

/** Workers take a moment to arrive. */
const STARTING_MS = 3000;
/** Up to this many, a crawl's answers are looked at one by one, as its counts do not tell a redirect from a page. */
const FEW_ANSWERS = 20;

function useHasOnlyErrors({ name, fetched, answered4xx, failed }: ApiStatus): boolean {
  const hasErrors = answered4xx + failed > 0;
  const answers = fetched + failed;
  const mayBeRedirects = hasErrors && fetched > answered4xx && answers <= FEW_ANSWERS;
  const latest = useFollowed<ApiRecord[]>(
    mayBeRedirects ? crawlPath(name, 'recent', { limit: FEW_ANSWERS }) : undefined,
  );
  const errorsAndRedirects = latest.data?.filter(
    ({ outcome, status }) => outcome === 'fetched' && (status ?? 0) >= 300,
  );
  return hasErrors && (errorsAndRedirects?.length ?? answered4xx) === fetched;
}

/** Why the crawl has got nothing, or gets nothing from some of its hosts. */
function Trouble({ name, status }: ViewProps): VNode | null {
  const { state, endedBy, seedsFetched, turnedAway, fetched, failed, hosts } = status;
  const hasOnlyErrors = useHasOnlyErrors(status);
  const notice = (sentence: string, view: string): VNode => (
    <p class="notice">
      {sentence} <a href={linkTo(name, view)}>See why</a>
    </p>
  );
  if (turnedAway)
    return <p class="notice">Every seed that answered turned the crawl away, with a bot check, 401 or 403.</p>;
  if (hasOnlyErrors) {
    return notice(
      'No page has been fetched: the site has answered only with errors.',
      failed > 0 ? 'problems' : 'broken-links',
    );
  }
  if (state === 'finished' && endedBy === 'complete' && seedsFetched === 0)
    return notice('No seed could be fetched.', 'problems');
  // A sound site's last URLs may wait for a retry too.
  const troubles = fetched > 0 ? ['back-off'] : ['back-off', 'retry'];
  const [first, ...others] = hosts.filter(({ waitsFor }) => troubles.includes(waitsFor));
  if (!first) return null;
  const more = others.length > 0 ? ` The same goes for ${plural(others.length, 'more host')}.` : '';
  return notice(`${first.host} gives only errors for now, and the crawl is ${first.detail}.${more}`, 'hosts');
}

export function Notices(props: ViewProps): VNode {
  const { name, status } = props;
  const { state, holdUps, elapsedMs, endedBy, needBrowser } = status;
  // The Resume button says what a pause needs.
  const waits = state === 'paused' || (state === 'running' && elapsedMs < STARTING_MS) ? [] : holdUps;
  const damage = useLoad<ApiDamage>(crawlPath(name, 'damage')).data?.damage;
  return (
    <>
      {[damage, ...waits, status.webhook?.behind].filter(Boolean).map((sentence) => (
        <p key={sentence} class="notice">
          {sentence}
        </p>
      ))}
      <Trouble {...props} />
      {endedBy && <LimitNotice name={name} />}
      {needBrowser > 0 && (
        <p class="notice">
          Pages that look as if they need a browser: {formatCount(needBrowser)}. To render them, start a new crawl with
          Render set to auto.
        </p>
      )}
    </>
  );
}
