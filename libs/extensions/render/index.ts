/** Rendering: which pages need a browser, and their way to one. This loads no browser; ./browser/index.ts does. */
import { randomUUID } from 'node:crypto';
import type { Settings } from '../../config/index.ts';
import { hasRoute, type QueueEntry, wentThroughBrowser } from '../../model/index.ts';
import {
  type Extension,
  RobotsCache,
  type SharedRobots,
  type Step,
  type Turn,
  unsharedRobots,
  type Visit,
  type VisitChange,
} from '../../pipeline/index.ts';
import { handOver, takeOver } from './hand-over.ts';
import { htmlOf } from './html-of.ts';
import { lookOf } from './look.ts';
import { type Loaded, recordsOf } from './records.ts';
import { type RenderContext, renderPage, withLinksForBrowser } from './render-page.ts';
import { ResourceCache } from './resource-cache.ts';
import { type SharedRenderState, unsharedRenderState } from './store.ts';
import { hasGained, kindOfPage, Verdicts } from './verdicts.ts';

export interface RenderServices {
  /** Without a browser, a process hands its pages over to a renderer. */
  readonly renderer?: Pick<RenderContext, 'render'> | undefined;
  /** Without these, the process is a cluster of one. */
  readonly store?: SharedRenderState;
  readonly robots?: SharedRobots;
}

/** A page that is rendered only to see whether its kind needs it has that kind as `checks`. */
type Need = { readonly checks?: string } | undefined;

class RenderSteps {
  private readonly settings: Settings;
  private readonly store: SharedRenderState;
  private readonly verdicts: Verdicts;
  private readonly context: RenderContext | undefined;
  /** From a visit's extract chain to its write chain. */
  private readonly loaded = new WeakMap<QueueEntry, Loaded>();

  constructor(settings: Settings, { renderer, store = unsharedRenderState, robots = unsharedRobots }: RenderServices) {
    this.settings = settings;
    this.store = store;
    this.verdicts = new Verdicts(store);
    this.context = renderer && {
      owner: randomUUID(),
      render: (job) => renderer.render(job),
      cache: new ResourceCache(),
      robots: new RobotsCache(robots),
      store,
    };
  }

  readonly renderIfNeeded: Step = async (visit, turn) => {
    const html = htmlOf(visit);
    const need = html && (await this.needOf(visit, html));
    if (!html || !need) return undefined;
    const context = turn.lease.lane === 'render' ? this.context : undefined;
    return context ? this.render(visit, html, need.checks, turn, context) : handOver(visit, turn, this.store);
  };

  readonly addRecords: Step = ({ entry, kind, response, warc, outcome }, turn) => {
    const loaded = kind === 'visit' ? undefined : this.loaded.get(entry);
    if (!loaded || !response || (outcome && outcome.outcome !== 'fetched')) return undefined;
    return { warc: [...warc, ...recordsOf(entry.url, loaded, turn)] };
  };

  private async needOf({ entry: { url, revisit }, links }: Visit, html: Buffer): Promise<Need> {
    const { render, screenshots } = this.settings;
    if (render === 'always' || screenshots || hasRoute(url) || (revisit && wentThroughBrowser(revisit.version)))
      return {};
    const look = lookOf(html, links.length);
    if (look === 'static') return undefined;
    if (look === 'shell') return {};
    const kind = kindOfPage(url, look);
    const verdict = await this.verdicts.of(url, kind);
    if (verdict === 'unknown') return { checks: kind };
    return verdict === 'browser' ? {} : undefined;
  }

  private async render(
    plain: Visit,
    html: Buffer,
    checks: string | undefined,
    turn: Turn,
    context: RenderContext,
  ): Promise<VisitChange | undefined> {
    const { entry, response } = plain;
    if (!response) return undefined;
    const { visit, loaded } = await renderPage(plain, response, html, turn, context);
    if (checks && visit.outcome?.outcome !== 'deferred') {
      const rendered = loaded?.dom && { html: loaded.dom, links: visit.links };
      const isGain = rendered ? hasGained(entry.url, { html, links: plain.links }, rendered) : Boolean(loaded);
      await this.verdicts.noteCheck(entry.url, checks, isGain);
      // A page that had content of its own does not fail for having been checked.
      if (!loaded) return undefined;
    }
    if (loaded) this.loaded.set(entry, loaded);
    return checks ? visit : withLinksForBrowser(visit);
  }
}

export function renderExtension(settings: Settings, services: RenderServices): Extension {
  const steps = new RenderSteps(settings, services);
  return {
    fetch: [takeOver(services.store ?? unsharedRenderState)],
    extract: [steps.renderIfNeeded],
    write: [steps.addRecords],
  };
}
