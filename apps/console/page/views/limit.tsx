import type { VNode } from 'preact';
import { crawlPath, send } from '../api.ts';
import { useAction } from '../loading.ts';
import { ActionResult } from '../parts/blocks.tsx';
import { Form } from '../parts/form.tsx';

const LIMITS: Readonly<Record<string, { key: string; words: string; example: string }>> = {
  'max-pages': { key: 'maxPages', words: 'page limit', example: '1000 or none' },
  'max-time': { key: 'maxTime', words: 'time limit', example: '2h or none' },
};

interface Props {
  readonly name: string;
  /** Nothing is shown for an ending that is no limit. */
  readonly limit: string;
  /** What has just been queued. */
  readonly waiting?: string;
  readonly onRaised?: () => void;
}

/** Says that a crawl fetches nothing more, and offers to raise the limit. */
export function LimitNotice({ name, limit, waiting, onRaised }: Props): VNode | null {
  const action = useAction();
  const known = LIMITS[limit];
  if (!known) return null;
  const raise = (values: FormData) =>
    action.run(async () => {
      await send('PATCH', crawlPath(name, 'options'), { options: { [known.key]: String(values.get('limit')).trim() } });
      onRaised?.();
    });
  return (
    <div class="notice">
      <p>
        {waiting ? `${waiting}, but the` : 'The'} crawl has reached its {known.words}, and fetches nothing until that is
        raised.
      </p>
      <Form class="row" onSubmit={raise}>
        <input name="limit" type="text" required placeholder={known.example} aria-label={`New ${known.words}`} />
        <button type="submit" aria-busy={action.isBusy}>
          Raise the limit
        </button>
        <ActionResult action={action} />
      </Form>
    </div>
  );
}
