// All that a view shows is in the address, so that it can be bookmarked and Back works.
import { useEffect, useState } from 'preact/hooks';
import { crawlPath, offerToken, type Query, withQuery } from './api.ts';

export interface Address {
  readonly parts: readonly string[];
  readonly query: Readonly<Record<string, string | undefined>>;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function read(): Address {
  const [, path = '', search = ''] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  const parts = path.split('/').filter(Boolean).map(decoded);
  return { parts, query: Object.fromEntries(new URLSearchParams(search)) };
}

const tokenInAddress = (): string | undefined => /^#token=(.+)/.exec(location.hash)?.[1];

/** The printed address brings the token in its fragment, which no request carries. It leaves the address at once. */
export async function takeToken(): Promise<void> {
  const token = tokenInAddress();
  if (!token) return;
  history.replaceState(null, '', '#/');
  await offerToken(decoded(token));
}

export function useAddress(): Address {
  const [address, setAddress] = useState(read);
  useEffect(() => {
    const follow = (): unknown => (tokenInAddress() ? takeToken().then(() => location.reload()) : setAddress(read()));
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return address;
}

export const linkTo = (name: string, view = '', query: Query = {}): string => `#/${crawlPath(name, view, query)}`;

/** The same view, with a part of its query changed. */
export const linkWith = (query: Query): string =>
  withQuery(location.hash.split('?', 1)[0] ?? '', { ...read().query, ...query });

export const go = (link: string): void => location.assign(link);
