// A crawl with --recrawl, built from versions of pages with no server and no Redis.
import { storeOptions } from '../../libs/config/index.ts';
import { Versions } from '../../libs/recrawl/index.ts';
import { type PageToStore, storedCrawl, storePages } from './stored.ts';

export const day = (number: number): string => `2020-01-0${number}T00:00:00.000Z`;

/** A page whose bytes differ each time, and whose main text is `text`. */
export const version = (path: string, text: string, more: Partial<PageToStore> = {}): PageToStore => ({
  url: `https://a.example${path}`,
  body: `<title>Page ${path}</title><main><p>${text}</p></main><footer>${Math.random()}</footer>`,
  fetchedAt: day(1),
  ...more,
});

/** `revisit` stores the versions that a later round found, and lists their changes as a coordinator does. */
export async function watchedCrawl(firstRound: readonly PageToStore[]) {
  const folder = await storedCrawl(firstRound);
  await storeOptions(folder, { recrawl: '1h' });
  async function revisit(...pages: PageToStore[]): Promise<void> {
    const visitOf = ({ body, fetchedAt }: PageToStore) => ({
      at: Date.parse(fetchedAt ?? day(1)),
      found: 'changed',
      hash: body,
    });
    if (pages.length > 0)
      await storePages(
        folder,
        pages.map((page) => ({ ...page, visited: visitOf(page) })),
      );
    const versions = new Versions(folder);
    await versions.catchUp(async () => []).finally(() => versions.close());
  }
  await revisit();
  return { folder, revisit };
}
