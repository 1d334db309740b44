import { useEffect, useRef, useState } from 'preact/hooks';
import { ApiError, request } from './api.ts';

const RETRY_MS = 2000;
const FOLLOW_MS = 1000;
/** A slow answer is not asked for again until this many times as long has passed. */
const REST_FACTOR = 4;
const MAX_REST_MS = 10_000;
const news = new EventTarget();

/** Has all that is on the page read again, now. */
export const reloadAll = (): void => void news.dispatchEvent(new Event('change'));

/** Tells what follows a crawl that it has moved on, each time that `mark` changes. */
export function useProgress(mark: string | undefined): void {
  const last = useRef(mark);
  useEffect(() => {
    if (last.current !== undefined && mark !== undefined && mark !== last.current)
      news.dispatchEvent(new Event('progress'));
    last.current = mark ?? last.current;
  }, [mark]);
}

export interface LoadState<T> {
  readonly data?: T | undefined;
  readonly error?: ApiError | undefined;
}

const apiErrorOf = (error: unknown): ApiError =>
  error instanceof ApiError ? error : new ApiError(0, { error: 'The answer was cut off.', mistakes: [] });

interface Timing {
  /** How long after each answer to ask again. */
  readonly everyMs?: number | undefined;
  /** Ask again when the crawl has moved on, but no sooner than this after an answer. */
  readonly followMs?: number;
}

/** Returns how to end it. It has one request out at a time, and none from a hidden tab. */
function keepReading<T>(
  path: string,
  { everyMs, followMs }: Timing,
  onAnswer: (state: LoadState<T>) => void,
): () => void {
  let timer = 0;
  let asking = new AbortController();
  let answered: { at: number; tookMs: number; waitMs: number } | undefined;
  let hasMoved = false;
  const cancel = (): void => {
    clearTimeout(timer);
    asking.abort();
  };
  const plan = (): void => {
    clearTimeout(timer);
    if (!answered) return;
    const waitMs = Math.min(answered.waitMs, hasMoved ? (followMs ?? Infinity) : Infinity);
    const restMs = Math.min(MAX_REST_MS, REST_FACTOR * answered.tookMs);
    if (waitMs < Infinity) loadIn(answered.at + Math.max(waitMs, restMs) - performance.now());
  };
  const loadIn = (ms: number): void => {
    timer = setTimeout(() => (document.hidden ? loadIn(RETRY_MS / 4) : load()), ms);
  };
  const load = async (): Promise<void> => {
    cancel();
    asking = new AbortController();
    answered = undefined;
    hasMoved = false;
    const { signal } = asking;
    const askedAt = performance.now();
    const state: LoadState<T> = await request(path, { signal })
      .then(async (response) => ({ data: await response.json() }))
      .catch((cause: unknown) => ({ error: apiErrorOf(cause) }));
    if (signal.aborted) return;
    onAnswer(state);
    const mayMend = state.error?.isOutage || state.error?.status === 409;
    const at = performance.now();
    answered = { at, tookMs: mayMend ? 0 : at - askedAt, waitMs: everyMs ?? (mayMend ? RETRY_MS : Infinity) };
    plan();
  };
  const follow = (): void => {
    hasMoved = true;
    plan();
  };
  void load();
  news.addEventListener('change', load);
  news.addEventListener('progress', follow);
  return () => {
    cancel();
    news.removeEventListener('change', load);
    news.removeEventListener('progress', follow);
  };
}

function useReading<T>(path: string | undefined, { everyMs, followMs }: Timing): LoadState<T> {
  const [loaded, setLoaded] = useState<LoadState<T> & { path?: string }>({});
  useEffect(() => {
    if (path === undefined) return;
    return keepReading<T>(path, { everyMs, followMs }, ({ data, error }) =>
      setLoaded((last) => ({ path, error, data: error?.isOutage && last.path === path ? last.data : data })),
    );
  }, [path, everyMs, followMs]);
  return loaded.path === path ? loaded : {};
}

/** Reads a path, and again after each change made here and `everyMs` after each answer. An outage keeps the last answer. */
export const useLoad = <T>(path: string | undefined, everyMs?: number): LoadState<T> => useReading(path, { everyMs });

/** As `useLoad`, and again whenever the crawl has moved on. */
export const useFollowed = <T>(path: string | undefined, timing: Timing = {}): LoadState<T> =>
  useReading(path, { followMs: FOLLOW_MS, ...timing });

export interface ActionState {
  readonly isBusy: boolean;
  /** What the work said when it was done. */
  readonly note?: string | undefined;
  readonly error?: ApiError | undefined;
  run(work: () => Promise<unknown>): Promise<void>;
  /** For when what the note was about has been edited. It also drops the note of work that is under way. */
  dropNote(): void;
}

/** A change that a person asks for, and how it went. */
export function useAction(): ActionState {
  const [state, setState] = useState<Omit<ActionState, 'run' | 'dropNote'>>({ isBusy: false });
  const isNoteWanted = useRef(true);
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    isNoteWanted.current = true;
    try {
      const note = await work();
      setState({ isBusy: false, note: typeof note === 'string' && isNoteWanted.current ? note : undefined });
      reloadAll();
    } catch (error) {
      setState({ isBusy: false, error: apiErrorOf(error) });
    }
  };
  const dropNote = (): void => {
    isNoteWanted.current = false;
    if (state.note) setState({ isBusy: false });
  };
  return { ...state, run, dropNote };
}
