// Compares a page that came with the latest version. An equal hash saves reading that one's body. Another hash proves
// nothing, since it may have been made under other options, or by a release that found the main text in another way.
import { hash } from 'node:crypto';
import { chunksOf } from '../../base/bytes/index.ts';
import { isHtml } from '../../content/index.ts';
import { BLANK_RECORD, type LoggedRecord, type PageRecord } from '../../model/index.ts';
import { type Compared, comparedOf, namesParts, storedCompared, storedSource } from '../../recrawl/compare/index.ts';
import { digestOfChunks, StoreError } from '../../storage/index.ts';
import type { Answered, RevisitVerdict } from './revisit.ts';
import { hasPasswordField, isEmptied, isReplaced, mayStandIn, standInFor } from './stand-ins.ts';

/** The first time, its record may only have been moved. The second time, what came counts as a change. */
const UNREADABLE = 'its stored version could not be read';
const MISSING = 'most of its text is missing';
const SHARED = 'the same text has taken the place of several pages';
/** So many different pages of a host do not come to one text by being edited. */
const MIN_REPLACED_PAGES = 3;

const NO_CONTENT = Buffer.alloc(0);

const hashOf = ({ text }: Compared): string => hash('sha256', text, 'base64url').slice(0, 16);

async function recordNow({ visit, response }: Answered): Promise<LoggedRecord> {
  const { entry, record, content = NO_CONTENT, wholeContent } = visit;
  const contentDigest = await digestOfChunks(chunksOf(wholeContent ?? content));
  return { ...BLANK_RECORD, ...record, url: entry.url, status: response.status, contentDigest };
}

/** Fields that other rules picked, or that a plug-in added after the review, must not pass for a change. */
function comparableFields(version: LoggedRecord, now: LoggedRecord): PageRecord['fields'] {
  const { fields = {} } = now;
  if (version.ruled?.stamp !== now.ruled?.stamp) return fields;
  return Object.fromEntries(Object.entries(version.fields ?? {}).filter(([name]) => Object.hasOwn(fields, name)));
}

/** Undefined if the body is lost. A store that is away is trouble, which the next visit may not meet. */
function readBefore({ folder, due, comparison }: Answered, now: LoggedRecord): Promise<Compared | undefined> {
  const version = { ...due.version, fields: comparableFields(due.version, now) };
  return storedCompared(folder, version, comparison).catch((error: unknown) => {
    if (error instanceof StoreError) throw error;
    return undefined;
  });
}

/** Why other content is no change, or not yet. Waiting for a second visit gives the host's other pages time to show the same. */
async function doubtAbout(answered: Answered, before: Compared, now: Compared): Promise<RevisitVerdict | undefined> {
  const { visit, response, due, comparison, replacements } = answered;
  if (visit.failedLoad && isReplaced(before.text, now.text)) return { found: 'trouble', detail: visit.failedLoad };
  // A named part, such as "Sold out", may well become the same on many pages.
  const isMainText = now.lacksNamedParts || !namesParts(comparison);
  const isSuspect = isMainText && isHtml(visit.record.contentType ?? null) && mayStandIn(before.text, now.text);
  const replacedPages = isSuspect
    ? await replacements.note(visit.entry.url, before.text, now.text, response.startedAt)
    : 0;
  if (replacedPages >= MIN_REPLACED_PAGES) return { found: 'trouble', detail: SHARED };
  const needsSecondVisit = isSuspect || isEmptied(before.text, now.text);
  return needsSecondVisit && due.state?.suspicion !== MISSING ? { found: 'unconfirmed', detail: MISSING } : undefined;
}

/** `wasPage` is false where the latest version is a redirect or an error. */
export async function compareContent(answered: Answered, wasPage: boolean): Promise<RevisitVerdict> {
  const { visit, response, due, earlier, comparison } = answered;
  const { version, state } = due;
  const record = await recordNow(answered);
  const body = visit.content ?? NO_CONTENT;
  const now = await comparedOf({ record, headers: response.headers, body }, comparison);
  const newHash = hashOf(now);
  const isStoredAnyway = !earlier || version.ruled?.stamp !== record.ruled?.stamp || version.noindex !== record.noindex;
  const unchanged = { found: 'unchanged', hash: newHash, isStoredAnyway } as const;
  if (wasPage && state?.hash === newHash) return unchanged;

  const before = await readBefore(answered, record);
  const hasSameBytes = record.contentDigest === (version.contentDigest ?? version.digest);
  if (wasPage && (before ? before.text === now.text : hasSameBytes)) return unchanged;

  if (!before && state?.detail !== UNREADABLE) return { found: 'trouble', detail: UNREADABLE };

  const asksForPassword = hasPasswordField(record, body) && !(await hadPasswordField(answered));
  const standIn = standInFor(before?.text ?? '', now.text, asksForPassword);
  if (standIn) return { found: 'trouble', detail: standIn };
  const doubt = wasPage && before && (await doubtAbout(answered, before, now));
  if (doubt) return doubt;
  const isWatched = !now.lacksNamedParts || before?.lacksNamedParts === false;
  const change = wasPage ? 'changed' : 'added';
  return { found: 'changed', hash: newHash, change: isWatched || !wasPage ? change : undefined };
}

async function hadPasswordField({ folder, due: { version } }: Answered): Promise<boolean> {
  const stored = await storedSource(folder, version).catch(() => undefined);
  return stored !== undefined && hasPasswordField(version, stored.body);
}
