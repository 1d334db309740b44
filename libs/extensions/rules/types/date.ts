// Finds the one date in a text. Luxon knows the calendar, the zones and each language's months.
import { DateTime, Info } from 'luxon';
import { AMBIGUOUS, plainText, type Reading, UNREADABLE } from './reading.ts';

const TIME =
  /(?:T|(?<![\d:]))(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?(?: ?(?<half>[ap])\.?m\b\.?)?(?: ?(?<utc>Z|UTC|GMT)(?!\p{L}))?(?: ?(?<offset>[+-]\d\d?(?::?\d\d)?)(?![\d:]))?/iu;
const YEAR_FIRST = /(?<year>\d{4}) ?[-/.年년] ?(?<month>\d\d?) ?[-/.月월] ?(?<day>\d\d?)/;
const COMPACT = /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/;
const NUMERIC = /(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d?)/;
const DAY_THEN_NAME =
  /(?<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?[ -]?(?:(?:of|de) )?(?<name>[\p{L}\p{M}]+)\.?,?[ -]?(?:del? )?(?<year>\d{4})/iu;
const NAME_THEN_DAY = /(?<name>[\p{L}\p{M}]+)\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/iu;
/** Seconds or milliseconds since 1970, from September 2001 on. */
const UNIX_TIME = /^\d{10}(\d{3})?$/;
/** Opening hours, though they look like a time and its offset. */
const TIME_SPAN = /(?<![T:\d])\d\d?:\d\d ?- ?\d\d?:\d\d/;
const IN_UTC = { zone: 'utc' } as const;

type Groups = Readonly<Record<string, string | undefined>>;

const monthsByLocale = new Map<string, ReadonlyMap<string, number>>();

/** Each month's number by its names, in the locale and in English. */
function monthsOf(locale = 'en'): ReadonlyMap<string, number> {
  const known = monthsByLocale.get(locale);
  if (known) return known;
  const lists = ['en', 'en-GB', locale].flatMap((each) =>
    (['long', 'short'] as const).flatMap((length) => [
      Info.months(length, { locale: each }),
      Info.monthsFormat(length, { locale: each }),
    ]),
  );
  const months = new Map(
    lists.flatMap((names) => names.map((name, at) => [name.toLowerCase().replace('.', ''), at + 1])),
  );
  monthsByLocale.set(locale, months);
  return months;
}

function dayOf({ year, month, day, name }: Groups, locale: string | undefined): Reading<DateTime> {
  const number = name ? monthsOf(locale).get(name.toLowerCase()) : Number(month);
  const value = number ? DateTime.utc(Number(year), number, Number(day)) : undefined;
  return value?.isValid ? { value } : UNREADABLE;
}

/** Such as `dMy`: the order in which a locale writes day, month and year. */
const orderOf = (locale: string): string =>
  DateTime.parseFormatForOpts(DateTime.DATE_SHORT, { locale })?.replace(/[^dMy]|(.)(?=\1)/g, '') ?? '';

const ORDERS = ['dMy', 'Mdy', 'yMd'];

/** A date of three numbers counts if they can be read in only one way, or in the locale's. */
function numericDay([, ...numbers]: RegExpExecArray, locale: string | undefined): Reading<DateTime> {
  const inOrder = (order: string): DateTime => {
    const format = [...order].join(' ').replace('y', 'yy');
    return DateTime.fromFormat(numbers.join(' '), format, IN_UTC);
  };
  const [value, ...others] = ORDERS.map(inOrder).filter((day) => day.isValid);
  if (!value) return UNREADABLE;
  if (others.every((other) => other.equals(value))) return { value };
  const local = locale ? inOrder(orderOf(locale)) : undefined;
  return local?.isValid ? { value: local } : AMBIGUOUS;
}

/** Other digits beside the date may be a second date, or the start of a range. */
function readDay(text: string, locale: string | undefined): Reading<DateTime> {
  for (const pattern of [YEAR_FIRST, COMPACT, NUMERIC, NAME_THEN_DAY, DAY_THEN_NAME]) {
    const found = pattern.exec(text);
    if (!found) continue;
    if (/\d/.test(text.replace(found[0], ''))) return AMBIGUOUS;
    return found.groups ? dayOf(found.groups, locale) : numericDay(found, locale);
  }
  return UNREADABLE;
}

function hourOf({ hour, half }: Groups): number {
  if (!half) return Number(hour);
  return (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0);
}

/** In UTC where the text gives an offset, and otherwise as the clock showed it, with no zone. */
function withTime(day: DateTime, time: Groups): Reading<string> {
  const { minute, second = '00', fraction = '0', utc, offset } = time;
  const clock = `${String(hourOf(time)).padStart(2, '0')}:${minute}:${second}.${fraction}`;
  const twoDigitOffset = offset?.replace(/^([+-])(\d)(?=:|$)/, (_, sign, hour) => `${sign}0${hour}`) ?? '';
  const moment = DateTime.fromISO(`${day.toISODate()}T${clock}${twoDigitOffset}`, IN_UTC);
  const value = moment.toISO({ suppressMilliseconds: true, includeOffset: Boolean(utc ?? offset) });
  return value ? { value } : UNREADABLE;
}

/** A date in ISO 8601, with its time if it has one. */
export function readDate(given: string | number, locale: string | undefined): Reading<string> {
  const text = plainText(String(given));
  if (UNIX_TIME.test(text)) {
    const moment = DateTime.fromMillis(Number(text.padEnd(13, '0')), IN_UTC);
    return { value: moment.toISO({ suppressMilliseconds: true }) ?? '' };
  }
  if (TIME_SPAN.test(text)) return AMBIGUOUS;
  const time = TIME.exec(text);
  const day = readDay(time ? text.replace(time[0], ' ') : text, locale);
  if (!('value' in day)) return day;
  return time?.groups ? withTime(day.value, time.groups) : { value: day.value.toISODate() ?? '' };
}
