import { useEffect, useState } from 'preact/hooks';
import { ApiError, request } from './api.ts';

const RETRY_MS = 2000;
const changes = new EventTarget();

export interface LoadState<T> {
  readonly data?: T | undefined;
  readonly error?: ApiError | undefined;
}

const apiErrorOf = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError(0, { error: 'The answer was cut off.', mistakes: [] });

/**
 * Reads a path, and again after each change made here and `everyMs` after each answer. It has one request out at a
 * time and none from a hidden tab, and keeps the last answer through an outage.
 */
export function useLoad<T>(path: string | undefined, everyMs?: number): LoadState<T> {
  const [loaded, setLoaded] = useState<LoadState<T> & { path?: string }>({});
  useEffect(() => {
    if (path === undefined) return;
    let timer = 0;
    let asking = new AbortController();
    const cancel = (): void => {
      clearTimeout(timer);
      asking.abort();
    };
    const load = async (): Promise<void> => {
      cancel();
      asking = new AbortController();
      const { signal } = asking;
      const { data, error }: LoadState<T> = await request(path, { signal })
        .then(async (response) => ({ data: await response.json() }))
        .catch((cause: unknown) => ({ error: apiErrorOf(cause) }));
      if (signal.aborted) return;
      const isTransient = error?.status === 0 || error?.status === 503;
      setLoaded((last) => ({ path, error, data: isTransient && last.path === path ? last.data : data }));
      const waitMs = everyMs ?? (isTransient || error?.status === 409 ? RETRY_MS : undefined);
      if (waitMs !== undefined) loadIn(waitMs);
    };
    const loadIn = (ms: number): void => {
      timer = setTimeout(() => (document.hidden ? loadIn(RETRY_MS / 4) : load()), ms);
    };
    void load();
    changes.addEventListener('change', load);
    return () => {
      cancel();
      changes.removeEventListener('change', load);
    };
  }, [path, everyMs]);
  return loaded.path === path ? loaded : {};
}

export interface ActionState {
  readonly isBusy: boolean;
  /** What the work said when it was done. */
  readonly note?: string | undefined;
  readonly error?: ApiError | undefined;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** A change that a person asks for, and how it went. */
export function useAction(): ActionState {
  const [state, setState] = useState<Omit<ActionState, 'run'>>({ isBusy: false });
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      const note = await work();
      setState({ isBusy: false, note: typeof note === 'string' ? note : undefined });
      changes.dispatchEvent(new Event('change'));
    } catch (error) {
      setState({ isBusy: false, error: apiErrorOf(error) });
    }
  };
  return { ...state, run };
}
