import { type ContentSource, lazy, type PageContent } from './content.ts';

/** XML has a tree for selectors, and no main text. */
export function openMarkup({ record, body, headers }: ContentSource): Pick<PageContent, 'document'> {
  return {
    document: lazy(async () => {
      const { Document } = await import('../document/index.ts');
      return new Document(record.url, body, headers);
    }),
  };
}
