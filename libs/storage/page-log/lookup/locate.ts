// Narrows a reading of the logs down to the places where a few keys can be.
import { type CrawlFolder, isMissing } from '../../folder/index.ts';
import type { Sql } from '../../sqlite/index.ts';
import type { LogSpan } from '../line.ts';
import { readLog } from '../read.ts';
import { LogView, type ViewOptions } from '../view.ts';
import { removeLookup, withLookup } from './file.ts';
import { costOf, lookupKeysOf, NO_POSITION, readPosition, unindexedSpans } from './position.ts';
import { updateLookup } from './update.ts';

/** With more than this left to read, a look-up first brings the index up to date, which costs little more. */
const MAX_UNINDEXED_BYTES = 8_000_000;
/** Lines this near to each other are read in one go. */
const NEAR_BYTES = 8192;

const PLACES = `
  SELECT json_group_array(json_array(file, start, start + length)) FROM (
    SELECT DISTINCT file, start, length FROM segments CROSS JOIN json_each(?) AS wanted
      CROSS JOIN lines ON segment = segments.id AND lines.key = wanted.value CROSS JOIN logs ON logs.id = log
    ORDER BY file, start)`;

function placesOf(sql: Sql, keys: ReadonlySet<string>): LogSpan[] {
  const rows: [string, number, number][] = JSON.parse(sql.value(PLACES, `[${[...keys]}]`) ?? '[]');
  return rows.map(([file, start, end]) => ({ file, start, end }));
}

function joinNear(places: readonly LogSpan[]): LogSpan[] {
  const spans: LogSpan[] = [];
  for (const place of places) {
    const last = spans.at(-1);
    if (last?.file === place.file && place.start - last.end < NEAR_BYTES)
      spans[spans.length - 1] = { ...last, end: place.end };
    else spans.push(place);
  }
  return spans;
}

/** A log that was edited or damaged no longer has its lines where the index says. */
async function areInPlace(
  folder: CrawlFolder,
  places: readonly LogSpan[],
  keys: ReadonlySet<string>,
): Promise<boolean> {
  let found = 0;
  try {
    for (const span of joinNear(places)) {
      for await (const lines of readLog(folder, span)) {
        found += lines.filter(({ line }) => lookupKeysOf(line).some((key) => keys.has(key))).length;
      }
    }
  } catch (error) {
    // A compaction has removed the log, which the reading itself gets over.
    if (isMissing(error)) return true;
    throw error;
  }
  return found === places.length;
}

interface Located {
  readonly view: LogView;
  /** In the order of the view's logs. They hold every line of the keys, among others. */
  readonly spans: readonly LogSpan[];
}

async function locateNow(
  folder: CrawlFolder,
  keys: ReadonlySet<string>,
  options: ViewOptions,
): Promise<Located & { readonly unindexedBytes: number }> {
  const indexed = await withLookup(folder, (index) =>
    index.read(
      (sql) => ({ position: readPosition(sql, folder), places: placesOf(sql, keys) }),
      () => undefined,
    ),
  );
  const view = await LogView.of(folder, undefined, options);
  const order = new Map(view.logs.map(({ file }, at) => [file, at]));
  let { position = NO_POSITION, places = [] } = indexed ?? {};
  places = places.filter((place) => order.has(place.file) && view.unabsorbed(place).start < place.end);
  const hasShrunk = view.logs.some(({ file, size }) => size < (position.offsets.get(file) ?? 0));
  if (hasShrunk || !(await areInPlace(folder, places, keys))) {
    removeLookup(folder);
    position = NO_POSITION;
    places = [];
  }
  const unindexed = unindexedSpans(view, position);
  const spans = [...joinNear(places), ...unindexed].sort((a, b) => (order.get(a.file) ?? 0) - (order.get(b.file) ?? 0));
  return { view, spans, unindexedBytes: costOf(folder, unindexed) };
}

/** `keys` are fingerprints, or come from `postsKeyOf`. */
export async function locate(
  folder: CrawlFolder,
  keys: ReadonlySet<string>,
  options: ViewOptions = {},
): Promise<Located> {
  const located = await locateNow(folder, keys, options);
  if (located.unindexedBytes <= MAX_UNINDEXED_BYTES) return located;
  await updateLookup(folder);
  return locateNow(folder, keys, options);
}
