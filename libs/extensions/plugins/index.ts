/** Users' modules, as steps of the worker's chains. Importing this loads cheerio. */

import { formatDuration, messageOf } from '../../base/index.ts';
import { MAX_BLOCKING_MS, TimeLimitError, withinTime } from '../../content/document/index.ts';
import { isHttp, resolveLink } from '../../model/index.ts';
import {
  CHAIN_NAMES,
  type ChainName,
  type Extension,
  type FoundLink,
  type Step,
  type Turn,
} from '../../pipeline/index.ts';
import { type LoadedPlugin, loadPlugin } from './load.ts';
import { changeOf, pageOf } from './page.ts';
import { startWatchdog } from './watchdog.ts';

export type { Link, Page, PageChange, PageStep, Plugin } from './contract.ts';

async function inTime<T>(work: PromiseLike<T>, ms: number): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const overtime = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new TimeLimitError(`it gave no answer within ${formatDuration(ms)} (--timeout)`)),
      ms,
    );
  });
  return Promise.race([work, overtime]).finally(() => clearTimeout(timer));
}

const withinLimit = <T>(work: () => T, { settings }: Turn): T =>
  withinTime(work, Math.min(MAX_BLOCKING_MS, settings.timeout));

/** Names the plug-in in whatever its step throws. After a hang the turn commits, so that the page is not tried again. */
const blamed =
  ({ name }: LoadedPlugin, step: Step): Step =>
  async (visit, turn) => {
    try {
      return await step(visit, turn);
    } catch (error) {
      if (error instanceof TimeLimitError) turn.end();
      throw new Error(`${name}: ${messageOf(error)}`);
    }
  };

function pageSteps(plugin: LoadedPlugin, chain: ChainName): Step[] {
  const hook = plugin[chain];
  const isBeforeDownload = chain === 'prefetch' || chain === 'fetch';
  if (!hook) return [];
  const step: Step = async (visit, turn) => {
    // An unchanged page is not written again, but its links are followed.
    const isPage =
      visit.kind === 'page' || (visit.kind === 'visit' && chain === 'postprocess' && visit.links.length > 0);
    if (!isPage || (visit.outcome && visit.outcome.outcome !== 'fetched')) return undefined;
    const given = withinLimit(() => hook(pageOf(visit)), turn);
    const result =
      given && 'then' in Object(given) ? await inTime(Promise.resolve(given), turn.settings.timeout) : given;
    return changeOf(result, visit, plugin.name, isBeforeDownload);
  };
  return [blamed(plugin, step)];
}

function textFrom(hook: string, result: unknown): string | undefined {
  if (result === undefined || result === null || typeof result === 'string') return result || undefined;
  if (result instanceof Promise) result.catch(() => {});
  throw new Error(`${hook} must return a string or nothing, and cannot be async`);
}

/** A redirect's target is not rewritten: the site would only redirect again, and the page would be lost. */
function linkSteps(plugin: LoadedPlugin): Step[] {
  const { rewrite, scope, name } = plugin;
  if (!rewrite && !scope) return [];
  const step: Step = ({ entry, links }, turn) => {
    const review = (link: FoundLink): FoundLink => {
      if (link.refusal || !isHttp(link.url)) return link;
      const { anchor = null, carries } = link;
      const written = carries?.chain ? undefined : textFrom('rewrite', rewrite?.(link.url));
      const url = written ? resolveLink(written, link.url) : link.url;
      if (!url) throw new Error(`rewrite gave ${JSON.stringify(written)}, which is not a URL`);
      const reason = textFrom(
        'scope',
        scope?.({ url, depth: carries?.depth ?? entry.depth + 1, via: entry.url, anchor }),
      );
      return { ...link, url, ...(reason && { refusal: { reason: 'plugin', detail: `${name}: ${reason}` } }) };
    };
    return links.length > 0 ? { links: withinLimit(() => links.map(review), turn) } : undefined;
  };
  return [blamed(plugin, step)];
}

const pageExtension = (plugin: LoadedPlugin): Extension =>
  Object.fromEntries(CHAIN_NAMES.map((chain) => [chain, pageSteps(plugin, chain)]));

/** Loads the plug-ins, in the order given. Links are rewritten and judged last, once every plug-in has added its own. */
export async function pluginExtensions(
  modules: readonly string[],
  directory: string,
  warn: (message: string) => void,
): Promise<Extension[]> {
  const plugins: LoadedPlugin[] = [];
  for (const module of modules) plugins.push(await loadPlugin(module, directory, warn));
  startWatchdog();
  return [...plugins.map(pageExtension), { postprocess: plugins.flatMap(linkSteps), buildsTrees: true }];
}
