// Where this page is, in the replay and in the archive.
import { Addresses } from '../addresses.ts';

export const addresses = new Addresses(location.host);

/** The viewer's frame. */
export const outermost: Window = window.top?.[0] ?? window;

/** A URL that a script gives, led into the replay. Anything else comes back as it is. */
export function retarget<Value>(value: Value): Value | string {
  const page = addresses.original(document.baseURI) ?? addresses.original(location.href);
  const isUrl = typeof value === 'string' || value instanceof URL;
  return (page && isUrl && addresses.retarget(String(value), page)) || value;
}
