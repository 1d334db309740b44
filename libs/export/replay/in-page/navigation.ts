// Keeps a page's ways of going elsewhere inside the viewer's frame, and tells the viewer where that is.
import { addresses, retarget } from './here.ts';
import type { PageReport } from './report.ts';
import { nthChanged, wrapCall } from './wrap.ts';

/** What is used of the Navigation API, which not every browser has. */
interface NavigateEvent extends Event {
  readonly destination: { readonly url: string };
}

const navigation: EventTarget | undefined = Reflect.get(window, 'navigation');
const isOutermost = window.parent === window.top;

const hasFrame = (name: string): boolean =>
  document.querySelector(`:is(frame, iframe)[name="${CSS.escape(name)}"]`) !== null;

function report(): void {
  const message: PageReport = { href: location.href, title: document.title };
  window.top?.postMessage(message, addresses.viewer);
}

function onNavigate(event: Event): void {
  const { url } = (event as NavigateEvent).destination;
  const target = retarget(url);
  if (target === url || !event.cancelable) return;
  event.preventDefault();
  location.assign(target);
}

/** The sandbox allows no new window, and no way out of the frame. */
function keepInFrame(event: Event): void {
  const element = event
    .composedPath()
    .find(
      (each) => each instanceof HTMLAnchorElement || each instanceof HTMLAreaElement || each instanceof HTMLFormElement,
    );
  const target = element?.getAttribute('target') ?? document.querySelector('base')?.target ?? '';
  const isOutside = /^_(?:blank|top)$/i.test(target) || (isOutermost && target !== '' && !hasFrame(target));
  if (isOutside) element?.setAttribute('target', '_self');
}

export function confineNavigation(): void {
  navigation?.addEventListener('navigate', onNavigate);
  for (const name of ['pushState', 'replaceState']) wrapCall(History.prototype, name, nthChanged(2, retarget));
  for (const type of ['click', 'submit']) addEventListener(type, keepInFrame, true);
  window.open = (url) => {
    if (url) location.assign(retarget(url));
    return null;
  };
  if (!isOutermost) return;
  // Scripts that find no parent behave as they did in the crawl.
  Reflect.set(window, 'parent', window);
  for (const type of ['DOMContentLoaded', 'pageshow', 'hashchange', 'popstate']) addEventListener(type, report);
  for (const name of ['pushState', 'replaceState']) {
    wrapCall(History.prototype, name, (values) => {
      setTimeout(report);
      return values;
    });
  }
}
