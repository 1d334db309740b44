// Runs in every frame before the page's own scripts. The build bundles it into one file.
import { AGENT_NAME, type Agent, type PageState } from '../browser/agent-contract.ts';
import { hasShortTimers, hasTimers, pause, quietMs, stopActivity, watchActivity } from './activity.ts';
import { announceLinks, watchLinkObservers } from './link-prefetch.ts';
import { askForMore, mayHaveMore, watchScrolling } from './more.ts';
import { hideOverlays } from './overlays.ts';
import { serialize } from './serialize.ts';
import { measure, rootsOf } from './tree.ts';

const QUIET_MS = 25;
const STEP_MS = 10;
const MAX_OBSERVE_MS = 250;
const MAX_OPENED = 100;

const opened: string[] = [];
const openDocument = document.open.bind(document) as () => Document;

const isQuiet = (): boolean => document.readyState === 'complete' && quietMs() >= QUIET_MS && !hasShortTimers();

function lookFor(selector: string | undefined, roots: readonly ParentNode[]): PageState['selector'] {
  try {
    return !selector || roots.some((root) => root.querySelector(selector)) ? 'matches' : 'absent';
  } catch {
    return 'invalid';
  }
}

const agent: Agent = {
  async observe(selector) {
    const until = performance.now() + MAX_OBSERVE_MS;
    do await pause(STEP_MS);
    while (!isQuiet() && performance.now() < until);
    const wasQuiet = isQuiet();
    hideOverlays();
    const roots = rootsOf(document);
    return {
      ...measure(),
      isQuiet: wasQuiet,
      hasTimers: hasTimers(),
      mayHaveMore: mayHaveMore(roots),
      selector: lookFor(selector, roots),
    };
  },
  askForMore,
  announceLinks,
  snapshot: (maxLength) => ({ ...serialize(maxLength), opened }),
  leave() {
    if (!isQuiet()) return false;
    stopActivity();
    // This drops the DOM, its frames and every listener, those for unloading too.
    openDocument();
    window.name = '';
    return !document.documentElement;
  },
};

window.open = (url) => {
  const target = url && URL.parse(url, document.baseURI);
  if (target && opened.length < MAX_OPENED) opened.push(target.href);
  return null;
};
watchActivity();
watchScrolling();
watchLinkObservers();
Object.defineProperty(window, AGENT_NAME, { value: agent });
