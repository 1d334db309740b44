// Whether the page is still at work: its timers, and changes to its DOM.

/** A page is not quiet while a timer this short is pending. */
const SHORT_TIMER_MS = 1000;
/** A timer that so many others led to is a clock or an animation, which never ends. */
const MAX_TIMER_CHAIN = 3;

const nativeSetTimeout = window.setTimeout.bind(window);
const nativeSetInterval = window.setInterval.bind(window);
const nativeRequestFrame = window.requestAnimationFrame.bind(window);
const nativeRequestIdle = window.requestIdleCallback.bind(window);
const nativeClear = window.clearTimeout.bind(window);

const timers = new Set<number>();
const shortTimers = new Set<number>();
let chainLength = 0;
let isStopped = false;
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
  if (isStopped) return 0;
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
  if (isStopped) return 0;
  const id = nativeSetInterval(handler, ms, ...args);
  timers.add(id);
  return id;
}

const unlessStopped =
  <Argument>(callback: (argument: Argument) => void) =>
  (argument: Argument): void => {
    if (!isStopped) callback(argument);
  };

/** None of the page's timers, animation frames or idle callbacks runs after this. */
export function stopActivity(): void {
  isStopped = true;
  for (const id of timers) clearTimer(id);
}

export function watchActivity(): void {
  Object.assign(window, {
    setTimeout: setCountedTimeout,
    setInterval: setCountedInterval,
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    requestAnimationFrame: (callback: FrameRequestCallback) => nativeRequestFrame(unlessStopped(callback)),
    requestIdleCallback: (callback: IdleRequestCallback, options?: IdleRequestOptions) =>
      nativeRequestIdle(unlessStopped(callback), options),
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
