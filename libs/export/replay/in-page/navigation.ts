// Leads a script's navigations into the replay, and tells the viewer where the page is.
import { addresses, outermost, retarget } from './here.ts';
import type { PageReport } from './report.ts';
import { nthChanged, wrapCall } from './wrap.ts';

/** What is used of the Navigation API, which not every browser has. */
interface NavigateEvent extends Event {
  readonly destination: { readonly url: string };
}

const navigation: EventTarget | undefined = Reflect.get(window, 'navigation');

const send = (message: PageReport): void => window.top?.postMessage(message, addresses.viewer);
const report = (): void => send({ href: location.href, title: document.title });

function onNavigate(event: Event): void {
  const { url } = (event as NavigateEvent).destination;
  const target = retarget(url);
  if (window === outermost) send({ href: url, isDestination: true });
  if (target === url || !event.cancelable) return;
  event.preventDefault();
  location.assign(target);
}

export function confineNavigation(): void {
  navigation?.addEventListener('navigate', onNavigate);
  for (const name of ['pushState', 'replaceState']) wrapCall(History.prototype, name, nthChanged(2, retarget));
  if (window !== outermost) return;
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
