// Whether the page is still at work: its timers, and changes to its DOM.

/** A page is not quiet while a timer this short is pending. */
const SHORT_TIMER_MS = 1000;
/** A timer that so many others led to is a clock or an animation, which never ends. */
const MAX_TIMER_CHAIN = 3;

const nativeSetTimeout = window.setTimeout.bind(window);
const nativeSetInterval = window.setInterval.bind(window);
const nativeClear = window.clearTimeout.bind(window);

const timers = new Set<number>();
const shortTimers = new Set<number>();
let chainLength = 0;
let changedAt = performance.now();

export const pause = (ms: number): Promise<void> => new Promise((resolve) => nativeSetTimeout(resolve, ms));

export const quietMs = (): number => performance.now() - changedAt;

export const hasTimers = (): boolean => timers.size > 0;

export const hasShortTimers = (): boolean => shortTimers.size > 0;

export function noteChange(): void {
  changedAt = performance.now();
}

function clearTimer(id = 0): void {
  timers.delete(id);
  shortTimers.delete(id);
  nativeClear(id);
}

function setCountedTimeout(handler: TimerHandler, ms = 0, ...args: unknown[]): number {
  const place = chainLength + 1;
  const id = nativeSetTimeout(() => {
    clearTimer(id);
    if (place <= MAX_TIMER_CHAIN) noteChange();
    chainLength = place;
    try {
      if (typeof handler === 'function') handler.apply(window, args);
      else nativeSetTimeout(handler);
    } finally {
      // What the handler's promises go on to do belongs to its chain.
      nativeSetTimeout(() => {
        chainLength = 0;
      });
    }
  }, ms);
  timers.add(id);
  if (ms <= SHORT_TIMER_MS && place <= MAX_TIMER_CHAIN) shortTimers.add(id);
  return id;
}

function setCountedInterval(handler: TimerHandler, ms?: number, ...args: unknown[]): number {
  const id = nativeSetInterval(handler, ms, ...args);
  timers.add(id);
  return id;
}

export function watchActivity(): void {
  Object.assign(window, {
    setTimeout: setCountedTimeout,
    setInterval: setCountedInterval,
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
  });
  const changes = { subtree: true, childList: true, characterData: true };
  const observer = new MutationObserver(noteChange);
  observer.observe(document, changes);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, init);
    observer.observe(root, changes);
    return root;
  };
  addEventListener('load', noteChange);
}
