import type { SkipReason } from '../../model/index.ts';
import type { Step } from '../extension.ts';
import type { Turn } from '../turn.ts';
import type { Visit } from '../visit.ts';

function reasonNotToFollow({ record, response }: Visit, { settings, lease }: Turn): SkipReason | undefined {
  // A link check must look at every link, and a site that is not yet public often says nofollow.
  const heedsNofollow = settings.failOn.length === 0 && !settings.ignoreRobots.includes(lease.host);
  if (heedsNofollow && record.nofollow) return 'nofollow';
  // An error page is served under any path, so its relative links lead on without end.
  if (response && response.status >= 400) return 'on-error-page';
  return settings.sitemaps === 'only' ? 'not-in-sitemap' : undefined;
}

/** Links that are not to be followed still go to the scope, which refuses them with this reason. */
export const refuseUnfollowed: Step = (visit, turn) => {
  const reason = reasonNotToFollow(visit, turn);
  if (!reason) return undefined;
  return { links: visit.links.map((link) => (link.carries || link.refusal ? link : { ...link, refusal: { reason } })) };
};
