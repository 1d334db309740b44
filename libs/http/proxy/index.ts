/** Which proxy a URL goes through. Speaking to one is the fetcher's job. */

export { createProxyChooser } from './choose.ts';
export { parseProxy } from './parse.ts';
