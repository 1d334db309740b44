// A calendar's empty pages differ only in their dates, so those are found in the URL and left out of the text.
import { percentDecoded } from '../route.ts';
import { parametersOf, pathAndQueryOf } from '../shape.ts';

export interface UrlDate {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  /** Of the month, or the number of a week. */
  readonly day: number | undefined;
}

const YEAR = '(1[89]\\d\\d|2[01]\\d\\d)';
const SEPARATED = new RegExp(`(?<!\\d)${YEAR}[-/_.](1[0-2]|0?[1-9])(?:[-/_.](\\d\\d?))?(?!\\d)`);
const COMPACT = new RegExp(`(?<!\\d)${YEAR}(1[0-2]|0[1-9])([0-2]\\d|3[01])(?!\\d)`);
const DAY_FIRST = new RegExp(`(?<!\\d)(\\d\\d?)[-.](1[0-2]|0?[1-9])[-.]${YEAR}(?!\\d)`);
const DAYS_IN_SHORTEST_MONTH = 28;
const SMALL_NUMBER = /^(?:[0-4]?\d|5[0-3])(?:st|nd|rd|th)?$/;

function dateInParameters(query: string): UrlDate | undefined {
  const parameters = parametersOf(query);
  const numberOf = (name: RegExp, value: RegExp): number | undefined => {
    const found = parameters.find((each) => name.test(each.name) && value.test(each.value));
    return found && Number(found.value);
  };
  const seconds = numberOf(/date|day|time/i, /^\d{9,10}$/);
  if (seconds) {
    const date = new Date(seconds * 1000);
    return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
  }
  const year = numberOf(/^yr?$|year/i, /^\d{4}$/);
  const month = numberOf(/^m(?:on?)?$|month/i, /^\d\d?$/);
  const day = numberOf(/^[dw]$|day|week/i, /^\d\d?$/);
  return year && (month ?? day) ? { year, month: month ?? 1, day } : undefined;
}

/** The month, week or day that a URL names. */
export function dateIn(url: string): UrlDate | undefined {
  const { path, query } = pathAndQueryOf(url);
  const target = query ? `${path}?${percentDecoded(query)}` : path;
  if (!/\d{4}/.test(target)) return undefined;
  const [, year, month, day] = SEPARATED.exec(target) ?? COMPACT.exec(target) ?? [];
  if (year) return { year: Number(year), month: Number(month), day: day ? Number(day) : undefined };
  const reversed = DAY_FIRST.exec(target);
  if (reversed) return { year: Number(reversed[3]), month: Number(reversed[2]), day: Number(reversed[1]) };
  return query ? dateInParameters(query) : undefined;
}

/** Negative for a month that has passed. */
export function monthsAhead({ year, month }: UrlDate, now: number): number {
  const today = new Date(now);
  return (year - today.getUTCFullYear()) * 12 + month - 1 - today.getUTCMonth();
}

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{M}]+|\d+(?:st|nd|rd|th)?/gu) ?? [];

const namesByLanguage = new Map<string, ReadonlySet<string>>();

/** The months and weekdays, long and short. */
function dateNamesOf(language: string): ReadonlySet<string> {
  const known = namesByLanguage.get(language);
  if (known) return known;
  // Every 29th day of a year passes through all months and all weekdays.
  const days = Array.from({ length: 12 }, (_, at) => Date.UTC(2001, 0, 20 + at * 29));
  const formats = (['long', 'short'] as const).flatMap((width) => [
    new Intl.DateTimeFormat(language, { month: width }),
    new Intl.DateTimeFormat(language, { month: width, weekday: width, day: 'numeric' }),
  ]);
  const words = formats.flatMap((format) => days.flatMap((day) => wordsIn(format.format(day))));
  const names = new Set(words.filter((word) => !/^\d/.test(word)));
  namesByLanguage.set(language, names);
  return names;
}

/** The blocks without the page's own date, its neighbours, and a month's grid of days. `language` is two letters. */
export function withoutDates(blocks: readonly string[], date: UrlDate, language: string): string[] {
  const names = [dateNamesOf('en'), dateNamesOf(language)];
  const split = blocks.map(wordsIn);
  const hasGrid = new Set(split.flat().filter((word) => SMALL_NUMBER.test(word))).size >= DAYS_IN_SHORTEST_MONTH;
  const isOfDate = (word: string, isInLink: boolean): boolean => {
    const number = Number.parseInt(word, 10);
    if (Number.isNaN(number)) return names.some((each) => each.has(word));
    if (!SMALL_NUMBER.test(word)) return Math.abs(number - date.year) <= 1;
    return hasGrid || isInLink || number === date.month || number === date.day;
  };
  return split.map((words) => words.filter((word) => !isOfDate(word, words[0] === 'a')).join(' '));
}
