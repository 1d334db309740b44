import { hasCredentials, type Settings } from '../../config/index.ts';
import type { Caution } from '../../content/index.ts';
import { normalForm, type QueueEntry, type Refusal } from '../../model/index.ts';
import { type Extension, type FoundLink, RecentSet, type Step } from '../../pipeline/index.ts';
import { actionIn } from './url-test.ts';

const CONFIRM_DETAIL = 'asks for confirmation';

function refusalOf({ kind, attribute }: Caution): Refusal {
  if (kind === 'method') return { reason: 'action', detail: `asks for another method: ${attribute}` };
  return { reason: 'action', detail: `${CONFIRM_DETAIL}: ${attribute}`, isFinal: true };
}

/** What the user typed is no link, and is fetched whatever it looks like. */
const isTypedSeed = ({ kind, via }: QueueEntry): boolean => kind === 'seed' && via === null;

class ActionGuard {
  private readonly hasCredentials: boolean;
  /** Each page's cautions by URL, since rules and plug-ins make links anew from bare URLs. */
  private readonly cautions = new WeakMap<QueueEntry, ReadonlyMap<string, Caution>>();
  /** The URLs that a page asked about. One may be queued already, by a plain link or a sitemap. */
  private readonly askedAbout = new RecentSet(15);

  constructor(settings: Settings) {
    this.hasCredentials = hasCredentials(settings);
  }

  readonly noteCautions: Step = ({ entry, links }) => {
    if (!this.hasCredentials) return undefined;
    this.cautions.set(entry, new Map(links.flatMap(({ url, caution }) => (caution ? [[url, caution]] : []))));
    return undefined;
  };

  readonly refuseLinks: Step = ({ entry, links }) => {
    const cautions = this.cautions.get(entry);
    const review = (link: FoundLink): FoundLink => {
      const refusal = this.judge(link, cautions && (link.caution ?? cautions.get(link.url)));
      return refusal ? { ...link, refusal } : link;
    };
    return { links: links.map(review) };
  };

  /** The last check, for what was queued by another way than a page's links, or under other options. */
  readonly skipQueued: Step = ({ entry }) => {
    if (isTypedSeed(entry)) return undefined;
    const wasAskedAbout = this.hasCredentials && this.askedAbout.has(normalForm(entry.url));
    const detail = wasAskedAbout ? CONFIRM_DETAIL : actionIn(entry.url, this.hasCredentials, entry.anchor);
    return detail ? { outcome: { outcome: 'skipped', reason: 'action', detail } } : undefined;
  };

  private judge({ url, anchor, refusal }: FoundLink, caution: Caution | undefined): Refusal | undefined {
    if (refusal?.reason === 'logout') return undefined;
    if (caution?.kind === 'confirm') {
      this.askedAbout.add(normalForm(url));
      return refusalOf(caution);
    }
    if (refusal) return undefined;
    const detail = actionIn(url, this.hasCredentials, anchor);
    if (detail) return { reason: 'action', detail };
    return caution && refusalOf(caution);
  }
}

/** Puts the extensions that find links between one that sees the page's own links and one that has the last word. */
export function guardedAgainstActions(finders: readonly Extension[], settings: Settings): readonly Extension[] {
  if (settings.followActions) return finders;
  const { skipQueued, noteCautions, refuseLinks } = new ActionGuard(settings);
  return [{ prefetch: [skipQueued], extract: [noteCautions] }, ...finders, { postprocess: [refuseLinks] }];
}
