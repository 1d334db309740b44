import { MIN_NEAR_RESEMBLANCE, resemblance, type Signature } from '../duplicates/index.ts';
import type { Sql } from '../tables/index.ts';

/** These bound the comparisons for a page, however many others share its keys. */
const MAX_LEADERS_PER_BAND = 40;
const MAX_CANDIDATES = 16;

export interface CopyEntry {
  readonly id: number;
  /** Null where equal bytes prove nothing. */
  readonly digest: string | null;
  /** The page with the least standing represents its group. */
  readonly standing: number;
  readonly signature?: Signature;
}

const CANDIDATE_LEADERS = `
  SELECT json_group_array(json_array(id, hex(sketch))) FROM signatures WHERE id IN (
    SELECT found.value FROM json_each(?) key, json_each((
      SELECT json_group_array(leader) FROM (
        SELECT leader FROM bands WHERE band = key.value ORDER BY leader DESC LIMIT ${MAX_LEADERS_PER_BAND}))) found
    GROUP BY found.value ORDER BY count(*) DESC LIMIT ${MAX_CANDIDATES})`;

/** A page is compared with leaders only, so a chain of small differences cannot join unlike pages. */
function leaderOf(sql: Sql, { bands, sketch }: Signature): number | undefined {
  const candidates: [number, string][] = JSON.parse(sql.value(CANDIDATE_LEADERS, JSON.stringify(bands)) ?? '[]');
  return candidates
    .map(([id, hex]) => ({ id, likeness: resemblance(sketch, Buffer.from(hex, 'hex')) }))
    .filter(({ likeness }) => likeness >= MIN_NEAR_RESEMBLANCE)
    .sort((a, b) => b.likeness - a.likeness)[0]?.id;
}

function adjustCounts(sql: Sql, original: number, leader: number, by: 1 | -1): void {
  sql.run(
    'UPDATE copies SET twins = twins + ?3 * (id = ?1), members = members + ?3 * (id = ?2) WHERE id IN (?1, ?2)',
    original,
    leader,
    by,
  );
}

/** Puts a page into the group of its copies, or makes it the leader of a new one. */
export function addCopy(sql: Sql, { id, digest, standing, signature }: CopyEntry): void {
  const twin = sql.row<{ id: number; leader: number }>(
    'SELECT id, leader FROM copies WHERE digest = ? AND original = id',
    digest,
  );
  const original = twin?.id ?? id;
  const leader = twin?.leader ?? (signature && leaderOf(sql, signature)) ?? id;
  sql.run('INSERT INTO copies VALUES (?, ?, ?, ?, 0, 0, ?)', id, digest, original, leader, standing);
  adjustCounts(sql, original, leader, 1);
  if (!signature) return;
  const bands = JSON.stringify(signature.bands);
  sql.run('INSERT INTO signatures VALUES (?, ?, ?)', id, bands, signature.sketch);
  if (leader === id) sql.run('INSERT INTO bands SELECT value, ? FROM json_each(?)', id, bands);
}

function takeOut(sql: Sql, id: number): CopyEntry | undefined {
  const row = sql.row<CopyEntry & { original: number; leader: number }>(
    'DELETE FROM copies WHERE id = ? RETURNING *',
    id,
  );
  if (!row) return undefined;
  adjustCounts(sql, row.original, row.leader, -1);
  const stored = sql.row<{ bands: string; sketch: Uint8Array }>('DELETE FROM signatures WHERE id = ? RETURNING *', id);
  if (!stored) return row;
  sql.run('DELETE FROM bands WHERE leader = ? AND band IN (SELECT value FROM json_each(?))', id, stored.bands);
  return { ...row, signature: { bands: JSON.parse(stored.bands), sketch: stored.sketch } };
}

/** The pages that were grouped by way of this one are grouped anew. */
export function removeCopy(sql: Sql, id: number): void {
  const followers = sql.rows<{ id: number }>(
    `SELECT member.id FROM copies head JOIN copies member ON member.leader = head.leader
     WHERE head.id = ?1 AND head.twins > 0 AND member.id != ?1 AND ?1 IN (member.leader, member.original)`,
    id,
  );
  takeOut(sql, id);
  // All go out before any goes back, so that none joins a group that is being dissolved.
  const entries = followers.flatMap((follower) => takeOut(sql, follower.id) ?? []);
  for (const entry of entries) addCopy(sql, entry);
}
