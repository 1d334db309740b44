// From what a user typed to the index's ids.

import { fingerprint, hostOf } from '../../model/index.ts';
import type { Sql } from '../tables/index.ts';

/** Any spelling of a URL finds it. 0 is the id of nothing. */
export const idOf = (sql: Sql, url: string): number =>
  sql.value('SELECT id FROM urls WHERE key = ?', fingerprint(URL.parse(url)?.href ?? url)) ?? 0;

/** A host may be typed in any case, in its own script, with a port, or as a URL. */
export function typedHost(host: string): string {
  const url = URL.parse(host.includes('://') ? host : `http://${host}`);
  return url ? hostOf(url.href) : host;
}

export const hostAreaOf = (sql: Sql, host: string): number | undefined =>
  sql.value('SELECT id FROM areas WHERE parent = 0 AND name = ?', typedHost(host));
