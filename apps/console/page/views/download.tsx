// Starts an export as a download, and tells how it ended.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiExportEnding } from '../../schemas.ts';
import { crawlPath, saveFile, send } from '../api.ts';
import { type ActionState, useAction, useLoad } from '../loading.ts';

type ExportRequest = Readonly<Record<string, unknown>>;

export interface DownloadState {
  readonly action: ActionState;
  readonly asked: ExportRequest | undefined;
  readonly fileName: string | undefined;
  /** Undefined until the export has ended. */
  readonly ending: ApiExportEnding | undefined;
  start(asked: ExportRequest): Promise<void>;
}

export function useDownload(name: string): DownloadState {
  const action = useAction();
  const [last, setLast] = useState<{ asked?: ExportRequest; fileName?: string; ticket?: string }>({});
  const { data, error } = useLoad<ApiExportEnding>(last.ticket && `exports/${last.ticket}`);
  const start = (asked: ExportRequest): Promise<void> =>
    action.run(async () => {
      setLast({ asked });
      const started = await send<Record<'url' | 'fileName' | 'ticket', string>>(
        'POST',
        crawlPath(name, 'export'),
        asked,
      );
      saveFile(`.${started.url}`, started.fileName);
      setLast({ asked, ...started });
    });
  // A console that was started again meanwhile has forgotten the export, which ended with it.
  const lost = error?.status === 404 ? 'The console was restarted.' : undefined;
  const failure = action.error?.status === 409 ? action.error.message : lost;
  const ending = failure ? { summary: [], count: null, failure } : data;
  return { action, asked: last.asked, fileName: last.fileName, ending, start };
}

function Failure({ download, failure }: { download: DownloadState; failure: string }): VNode {
  const { asked, fileName, start } = download;
  if (asked?.partial && fileName)
    return <p class="notice">{`${fileName} holds only what could be read. ${failure}`}</p>;
  return (
    <div class="notice failure">
      <p>
        {fileName ? 'The export failed half way, so its download is not whole.' : 'The export failed.'} {failure}
      </p>
      {!asked?.partial && (
        <div class="row">
          <button type="button" onClick={() => start({ ...asked, partial: true })}>
            Download what can be read
          </button>
        </div>
      )}
    </div>
  );
}

function Ending({ download }: { download: DownloadState }): VNode | null {
  const { action, fileName, ending } = download;
  if (ending?.failure) return <Failure download={download} failure={ending.failure} />;
  if (action.error) return <p class="notice failure">{action.error.message}</p>;
  if (!fileName) return null;
  if (!ending) return <p class="card">Downloading {fileName}…</p>;
  return (
    <div class={ending.count === 0 ? 'notice' : 'card summary'}>
      <b>{ending.count === 0 ? `There was nothing to export, so ${fileName} is empty.` : fileName}</b>
      {ending.summary.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </div>
  );
}

export const DownloadResult = ({ download }: { download: DownloadState }): VNode => (
  <div role="status" class="result">
    <Ending download={download} />
  </div>
);
