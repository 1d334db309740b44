// A login's localStorage and sessionStorage, out of its tab and into the others.
import type { CDPSession, Page } from 'playwright-core';
import * as z from 'zod';
import type { WebStorage } from '../../../http/cookies/index.ts';

const items = z.array(z.tuple([z.string(), z.string()]));
const storageShape = z.object({ origin: z.string(), local: items, session: items });

const READ =
  '({ origin: location.origin, local: Object.entries(localStorage), session: Object.entries(sessionStorage) })';

const scriptThatWrites = ({ origin, local, session }: WebStorage): string => `
if (top === window && location.origin === ${JSON.stringify(origin)}) {
  for (const [name, value] of ${JSON.stringify(local)}) localStorage.setItem(name, value);
  for (const [name, value] of ${JSON.stringify(session)}) sessionStorage.setItem(name, value);
}`;

export const readStorage = async (page: Page): Promise<WebStorage> => storageShape.parse(await page.evaluate(READ));

/** Puts the items into each page of their origin that a tab shows, ahead of the page's scripts. */
export class StorageWriter {
  private readonly session: CDPSession;
  private script: { readonly source: string; readonly identifier: string } | undefined;

  constructor(session: CDPSession) {
    this.session = session;
  }

  async use(storage: WebStorage | undefined): Promise<void> {
    const { session, script } = this;
    const source = storage && scriptThatWrites(storage);
    if (source === undefined || source === script?.source) return;
    if (script) await session.send('Page.removeScriptToEvaluateOnNewDocument', { identifier: script.identifier });
    else await session.send('Page.enable');
    const { identifier } = await session.send('Page.addScriptToEvaluateOnNewDocument', { source });
    this.script = { source, identifier };
  }
}
