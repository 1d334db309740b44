export { baselineExtension } from './baseline.ts';
export type { CrawlSetup, Credentials, LeaseHandle, TurnContext, WorkerServices } from './context.ts';
export { createTurnContext } from './create-context.ts';
export { CHAIN_NAMES, type ChainName, type Downloader, type Extension, type Step } from './extension.ts';
export { takeTurn } from './take-turn.ts';
export { diagnose } from './trouble.ts';
export { type TriedUrl, tryUrl } from './try-url.ts';
export { type RequestOptions, type Turn, TurnOver } from './turn.ts';
export { changed, type FoundLink, type Visit, type VisitChange } from './visit.ts';
