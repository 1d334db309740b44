// Links and forms with a `target`. In the sandbox a page can open no window and navigate no frame but its own, so it
// asks the other frame's page to go there itself.
import { addresses, outermost, retarget } from './here.ts';

interface GoTo {
  readonly weftGoTo?: string;
}

function frameNamed(name: string, within: Window): Window | undefined {
  for (const frame of Array.from({ length: within.length }, (_, n) => within[n] as Window)) {
    try {
      if (frame.name === name) return frame;
    } catch {
      // It is of another origin, and hides its name.
    }
    const inner = frameNamed(name, frame);
    if (inner) return inner;
  }
  return undefined;
}

/** A new window is the outermost frame. */
function windowOf(target: string): Window {
  if (/^(?:_self)?$/i.test(target)) return window;
  if (/^_parent$/i.test(target) && window !== outermost) return window.parent;
  return frameNamed(target, outermost) ?? outermost;
}

function goTo(url: string, target: string): void {
  const frame = windowOf(target);
  if (frame === window) location.assign(url);
  else frame.postMessage({ weftGoTo: new URL(url, document.baseURI).href } satisfies GoTo, '*');
}

const targetOf = (element: Element): string =>
  element.getAttribute('target') ?? document.querySelector('base')?.target ?? '';

/** The browser can take a page to a frame inside it by itself. */
const isOwnFrame = (target: string): boolean => frameNamed(target, window) !== undefined;

function onClick(event: MouseEvent): void {
  const link = event
    .composedPath()
    .find((each) => each instanceof HTMLAnchorElement || each instanceof HTMLAreaElement);
  const target = link ? targetOf(link) : '';
  if (!link || target === '' || isOwnFrame(target)) return;
  if (windowOf(target) === window) link.target = '_self';
  else if (link.protocol === 'http:' || link.protocol === 'https:') {
    event.preventDefault();
    goTo(retarget(link.href), target);
  }
}

function onSubmit({ target: form }: SubmitEvent): void {
  if (form instanceof HTMLFormElement && targetOf(form) !== '' && !isOwnFrame(targetOf(form)))
    form.setAttribute('target', '_self');
}

function onMessage(event: MessageEvent<GoTo | null>): void {
  const url = event.data?.weftGoTo;
  if (typeof url !== 'string' || !addresses.original(url)) return;
  event.stopImmediatePropagation();
  location.assign(url);
}

export function keepTargetsInFrames(): void {
  addEventListener('click', onClick, true);
  addEventListener('submit', onSubmit, true);
  addEventListener('message', onMessage);
  // Only on a click, or a pop-up would take the page's place as it loads.
  window.open = (url, target = '_blank') => {
    if (url && navigator.userActivation?.isActive) goTo(String(retarget(url)), target);
    return null;
  };
}
