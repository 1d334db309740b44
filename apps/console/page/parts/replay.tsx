import type { VNode } from 'preact';
import { crawlPath, send } from '../api.ts';
import { useAction } from '../loading.ts';
import { ActionResult } from './blocks.tsx';

/** A replay's names lead to the browser's own machine, so the console's port must be there, or be forwarded there. */
const isOnThisMachine =
  location.protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);

/** Opens the crawl as `weft serve` shows it, at a page or else at its start. */
export function ReplayButton({ name, url }: { name: string; url?: string }): VNode {
  const action = useAction();
  async function open(): Promise<string | undefined> {
    if (!isOnThisMachine) {
      return `A replay opens only through localhost. Forward the console's port there, as ssh -L does, or run: weft serve ${name}`;
    }
    const { domain } = await send<{ domain: string }>('POST', crawlPath(name, 'replay'));
    window.open(`http://${domain}:${location.port}/${url ? `latest/${url}` : ''}`, '_blank', 'noopener');
    return undefined;
  }
  return (
    <>
      <button type="button" class={url && 'small'} onClick={() => action.run(open)}>
        {url ? 'Replay' : 'Browse offline'}
      </button>
      {(action.note || action.error) && <ActionResult action={action} />}
    </>
  );
}
