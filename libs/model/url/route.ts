// Hash routes, such as `/#/guide` and `/#!/guide`. Only a crawl that renders keeps them in its URLs.

const ROUTE = /^[^#]*(#!?\/[^#]+)/;

export const hasRoute = (url: string): boolean => url.includes('#') && ROUTE.test(url);

/** The route of a serialised URL, with its `#` and without a fragment of its own. Empty if it has none. */
export const routeOf = (url: string): string => ROUTE.exec(url)?.[1] ?? '';

/** `url`, which has no fragment, with the route of the link that it was resolved from. */
export function withRoute(url: string, href: string): string {
  return hasRoute(href) ? url + routeOf(new URL(routeOf(href), 'http://host/').href) : url;
}

/** What is requested for a URL. */
export const withoutFragment = (url: string): string => url.split('#', 1)[0] ?? url;
