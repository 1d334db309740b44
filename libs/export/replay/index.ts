/** A stored crawl served to a browser, with no way to the live web. */

export { Replay } from './replay.ts';
export { type ReplayServer, serveReplay } from './server.ts';
