// Many routers load a link's code and data once the link comes into view. An archive needs them for hidden links too.
import { noteChange } from './activity.ts';

const MAX_IDLE_WAIT_MS = 1000;

const nativeRequestIdle = window.requestIdleCallback.bind(window);

/** For each observer, its callback and the links that it watches. */
const watchers = new Map<IntersectionObserver, { callback: IntersectionObserverCallback; links: Set<Element> }>();

export function watchLinkObservers(): void {
  window.IntersectionObserver = class extends IntersectionObserver {
    constructor(callback: IntersectionObserverCallback, options?: IntersectionObserverInit) {
      super(callback, options);
      watchers.set(this, { callback, links: new Set() });
    }

    override observe(target: Element): void {
      super.observe(target);
      if (target.matches('a[href]')) watchers.get(this)?.links.add(target);
    }

    override unobserve(target: Element): void {
      super.unobserve(target);
      watchers.get(this)?.links.delete(target);
    }

    override disconnect(): void {
      super.disconnect();
      watchers.get(this)?.links.clear();
    }
  };
}

function entryInView(target: Element): IntersectionObserverEntry {
  const box = target.getBoundingClientRect();
  return {
    target,
    isIntersecting: true,
    intersectionRatio: 1,
    boundingClientRect: box,
    intersectionRect: box,
    rootBounds: null,
    time: performance.now(),
  };
}

/** Tells each observer that its links are in view. Routers start to watch when the page is idle, so that comes first. */
export async function announceLinks(): Promise<void> {
  await new Promise((resolve) => nativeRequestIdle(resolve, { timeout: MAX_IDLE_WAIT_MS }));
  for (const [observer, { callback, links }] of watchers) {
    // In a microtask of its own, a callback that throws costs the others nothing.
    if (links.size > 0) queueMicrotask(() => callback.call(observer, [...links].map(entryInView), observer));
  }
  noteChange();
}
