import { isHtml } from '../../content/index.ts';
import type { ContentSource } from '../../content/readers/index.ts';
import { hasContentPart, openContent, sniffDocumentType, typeToReadAs } from '../../content/readers/index.ts';
import { isSuccess } from '../../model/index.ts';
import type { Step } from '../extension.ts';
import type { Visit, VisitChange } from '../visit.ts';

async function documentIn({ links }: Visit, source: ContentSource): Promise<VisitChange> {
  const { title, unreadable, ...content } = await openContent(source);
  const { readAs } = source.record;
  return {
    links: [...links, ...content.links()],
    record: { title, ...(readAs && { readAs }), ...(unreadable && { unreadable }) },
  };
}

/** A PDF, Word, Markdown or text file has a title and links, as a page has. What a page only displays is not read. */
export const readDocument: Step = (visit) => {
  const { entry, response, content: body } = visit;
  const { contentType = null } = visit.record;
  if (!response || !body || isHtml(contentType) || !isSuccess(response) || entry.kind === 'asset') return undefined;
  const { url } = entry;
  const { headers } = response;
  const type = sniffDocumentType(contentType, headers, body) ?? typeToReadAs({ url, contentType });
  if (!type || !hasContentPart(type, 'links')) return undefined;
  const truncated = Boolean(response.truncated || visit.record.truncated);
  const record = { url, contentType, title: null, truncated, readAs: type === contentType ? undefined : type };
  return documentIn(visit, { record, headers, body, linksOnly: true });
};
