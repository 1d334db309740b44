export { baselineExtension } from './baseline.ts';
export { type CrawlSetup, createTurnContext, type TurnContext } from './context.ts';
export { CHAIN_NAMES, type ChainName, type Downloader, type Extension, type Step } from './extension.ts';
export { type RequestOptions, TurnOver } from './request.ts';
export { takeTurn } from './take-turn.ts';
export { diagnose } from './trouble.ts';
export { type TriedUrl, tryUrl } from './try-url.ts';
export type { Credentials, LeaseHandle, Turn } from './turn.ts';
export { changed, type FoundLink, type Visit, type VisitChange } from './visit.ts';
