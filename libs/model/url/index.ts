// URLs travel as serialised href strings, which are cheap to slice, compare and store.
export { fingerprint, normalForm } from './normal-form.ts';
export { EMAIL_PLACEHOLDER_PATH, hostOf, isHttp, originOf, pathOf, siteOf } from './parts.ts';
export { linkResolver, resolveLink } from './resolve.ts';
export { hasRoute, routeOf, withoutFragment, withRoute } from './route.ts';
