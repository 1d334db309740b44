import type { VNode } from 'preact';
import type { ApiIndex, ApiStatus } from '../../schemas.ts';
import { crawlPath } from '../api.ts';
import { useLoad, useProgress } from '../loading.ts';
import type { FolderProps } from './view.ts';

const CHECK_MS = 3000;

/** Says that a view of the index lacks pages, and has the view follow the indexer. */
export function IndexNotice({ name, about, status }: FolderProps & { status: ApiStatus | undefined }): VNode | null {
  const { data } = useLoad<ApiIndex>(crawlPath(name, 'index'), CHECK_MS);
  useProgress(data && String(data.logBytes - data.lagBytes));
  if (!data || data.lagBytes === 0) return null;
  const percent = Math.floor(100 * (1 - data.lagBytes / Math.max(1, data.logBytes)));
  // On a private Redis the coordinator sees to the index.
  const indexers = about.redis === 'private' ? ['indexer', 'coordinator'] : ['indexer'];
  const isIndexing = status?.processes.some(({ role }) => indexers.includes(role));
  return (
    <p class="notice">
      The index holds {percent}% of the crawl, so this view lacks pages.{' '}
      {isIndexing ? (
        'It is catching up.'
      ) : (
        <>
          To complete it, {status?.state === 'stopped' && 'resume the crawl, or '}run <code>weft reindex {name}</code>
        </>
      )}
    </p>
  );
}
