import { withoutFragment } from '../../../model/index.ts';
import type { BrowserRequest, BrowserResponse, RenderJob } from './contract.ts';
import { Traffic } from './traffic.ts';

const MAX_RELOADS = 2;

/** To a navigation, this answer leaves the page as it is. */
const NO_CONTENT: BrowserResponse = { status: 204, headers: new Map(), content: Buffer.alloc(0) };

/** One page's time in a tab: who answers its requests, and where it tried to go. */
export class PageLoad {
  readonly job: RenderJob;
  readonly traffic = new Traffic();
  /** Where a script sent the page. */
  leftFor: string | undefined;
  private loads = 0;
  private cookiesAtLoad: string | undefined;

  constructor(job: RenderJob) {
    this.job = job;
  }

  /** A request that comes before the page itself is the last page's. */
  async answer(request: BrowserRequest): Promise<BrowserResponse | undefined> {
    return this.loads > 0 ? this.job.network.answer(request) : undefined;
  }

  /** The tab only ever shows the page that it was given. Any other is for the crawl to judge and fetch. */
  navigate({ url, method, headers }: BrowserRequest): BrowserResponse {
    const isSamePage = withoutFragment(url) === withoutFragment(this.job.url);
    // A reload with other cookies may get another answer, so it is a redirect like any other.
    const isPlainReload = isSamePage && method === 'GET' && headers.cookie === this.cookiesAtLoad;
    if (this.loads === 0 || (isPlainReload && this.loads <= MAX_RELOADS)) {
      this.loads++;
      this.cookiesAtLoad = headers.cookie;
      return this.job.document;
    }
    if (method === 'GET' && !isPlainReload) this.leftFor ??= url;
    return NO_CONTENT;
  }
}
