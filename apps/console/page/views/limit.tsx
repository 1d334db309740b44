import type { VNode } from 'preact';
import type { ApiLimit, ApiOptions } from '../../schemas.ts';
import { ApiError, crawlPath, send } from '../api.ts';
import { useAction, useFollowed } from '../loading.ts';
import { ActionResult } from '../parts/blocks.tsx';
import { Form } from '../parts/form.tsx';

const LIMITS: Readonly<Record<ApiLimit, { key: string; words: string; example: string }>> = {
  'max-pages': { key: 'maxPages', words: 'page limit', example: '1000 or none' },
  'max-time': { key: 'maxTime', words: 'time limit', example: '2h or none' },
};

/** Shown while a limit holds back what is queued, with the offer to raise it. `waiting` says what has just been queued. */
export function LimitNotice({ name, waiting }: { name: string; waiting?: string | undefined }): VNode | null {
  const action = useAction();
  const path = crawlPath(name, 'options');
  const limit = useFollowed<ApiOptions>(path).data?.limit;
  if (!limit) return null;
  const { key, words, example } = LIMITS[limit];
  const raise = (values: FormData) =>
    action.run(async () => {
      const after = await send<ApiOptions>('PATCH', path, { options: { [key]: String(values.get('limit')).trim() } });
      if (after.limit === limit) throw new ApiError(409, { error: 'The crawl has reached that too.', mistakes: [] });
    });
  return (
    <div class="notice">
      <p>
        {waiting ? `${waiting}, but the` : 'The'} crawl has reached its {words}, and fetches nothing until that is
        raised.
      </p>
      <Form class="row" onSubmit={raise}>
        <input name="limit" type="text" required placeholder={example} aria-label={`New ${words}`} />
        <button type="submit" aria-busy={action.isBusy}>
          Raise the limit
        </button>
        <ActionResult action={action} />
      </Form>
    </div>
  );
}
