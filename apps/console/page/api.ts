// The page does nothing that is not a call of the API.
import type { ApiProblem } from '../schemas.ts';

const TOKEN_KEY = 'weft-token';

export type Query = Readonly<Record<string, string | number | undefined>>;
/** `lost`: the console does not answer. `away`: it cannot reach Redis. `locked`: it wants a token. */
export type ConnectionState = 'fine' | 'lost' | 'away' | 'locked';

export class ApiError extends Error {
  /** 0 if no answer came. */
  readonly status: number;
  readonly mistakes: ApiProblem['mistakes'];

  constructor(status: number, { error, mistakes }: ApiProblem) {
    super(error);
    this.status = status;
    this.mistakes = mistakes;
  }

  /** The console, a proxy's way to it, or its Redis is away. */
  get isOutage(): boolean {
    return [0, 502, 503, 504].includes(this.status);
  }
}

let report: (connection: ConnectionState) => void = () => {};

export function onConnection(listener: typeof report): void {
  report = listener;
}

export const hasToken = (): boolean => localStorage.getItem(TOKEN_KEY) !== null;
const tidyToken = (token: string): string => token.replace(/[^!-~]/g, '');
export const keepToken = (token: string): void => localStorage.setItem(TOKEN_KEY, tidyToken(token));

/** Keeps a token that a link brought. It replaces another only if the console takes it. */
export async function offerToken(token: string): Promise<void> {
  const headers = { authorization: `Bearer ${tidyToken(token)}` };
  if (!hasToken() || (await fetch('api/about', { headers }).catch(() => undefined))?.ok) keepToken(token);
}

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const crawlPath = (name: string, rest = '', query: Query = {}): string =>
  withQuery(`crawls/${encodeURIComponent(name)}${rest && `/${rest}`}`, query);

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => {
    throw new ApiError(0, { error: 'The console does not answer.', mistakes: [] });
  });
  if (response.ok) return response;
  if (response.status === 401) report('locked');
  const plain = { error: `The console answered ${response.status}.`, mistakes: [] };
  throw new ApiError(response.status, await response.json().catch(() => plain));
}

export const read = async <T>(path: string): Promise<T> => (await request(path)).json();

export const send = async <T>(method: string, path: string, body: object = {}): Promise<T> =>
  (await request(path, { method, body: JSON.stringify(body) })).json();

/** Asks the health check, with a deadline, since a link that is cut may never say so. */
export async function checkConnection(): Promise<ConnectionState> {
  const response = await fetch('healthz', { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  if (response?.ok) return 'fine';
  return response?.status === 503 ? 'away' : 'lost';
}

export function saveFile(url: string, fileName: string): void {
  Object.assign(document.createElement('a'), { href: url, download: fileName }).click();
}

/** Saves an answer under the name that the console gives it. */
export async function saveAnswer(path: string): Promise<void> {
  const response = await request(path);
  const [, encoded = 'page'] = /filename\*=UTF-8''(.+)/.exec(response.headers.get('content-disposition') ?? '') ?? [];
  const blob = URL.createObjectURL(await response.blob());
  saveFile(blob, decodeURIComponent(encoded));
  setTimeout(() => URL.revokeObjectURL(blob), 60_000);
}
