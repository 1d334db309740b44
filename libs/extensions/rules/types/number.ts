// Numbers as shops write them. Libraries read one known locale's; here the text itself has to show its separators.
import { AMBIGUOUS, plainText, type Reading, UNREADABLE } from './reading.ts';

/** As programs write them. */
const EXPONENTIAL = /^-?\d+(\.\d+)?e[+-]?\d+$/i;
/** Digits and what may stand between them. A point after a letter ends a word, as in `Rs.500`. */
const DIGITS = /(?:(?<![\p{L}\d.])\.)?\d+(?:[.,'’ ]\d+)*/gu;
/** `1.2k` and `3 million` are not 1.2 and 3. Nor are `1½` and `19⁹⁹` 1 and 19. */
const SCALED =
  /^(?:(?:[kmb]|bn|mn)(?!\p{L})| ?(?:[\p{No}万萬億亿千만억]|(?:thousand|[mb]illi[oaó]|trillion|mio|mrd|tsd|lakh|crore|тыс|млн|млрд)))/iu;
/** A minus that starts the text, or touches the number or its currency. In `SKU-12` and `Price - $5` it is a dash. */
const MINUS = /(?:^[-−–] ?(?:\p{L}{0,3}\p{Sc}?\.? ?)|(?<![\p{L}\d])[-−]\p{Sc}?)$/u;
/** Thousands, or India's lakhs and crores, with one separator throughout. */
const WHOLE_PART = /^(?:\d*|[1-9]\d{0,2}([.,'’ ])(?:(?:\d{3}\1)*|(?:\d\d\1)+)\d{3})$/;

type DecimalMark = '.' | ',';

const marksByLocale = new Map<string, DecimalMark>();

function decimalMarkOf(locale: string): DecimalMark {
  const mark = marksByLocale.get(locale) ?? ((0.5).toLocaleString(locale).includes(',') ? ',' : '.');
  marksByLocale.set(locale, mark);
  return mark;
}

/** The number, if the digits are well formed with this decimal mark. */
function valueWith(mark: DecimalMark, digits: string): number | undefined {
  const [whole = '', fraction = '0', ...more] = digits.split(mark);
  if (more.length > 0 || !WHOLE_PART.test(whole) || !/^\d+$/.test(fraction)) return undefined;
  return Number(`${whole.replace(/\D/g, '')}.${fraction}`);
}

function readDigits(digits: string, locale: string | undefined, isInteger: boolean): Reading<number> {
  const withPoint = valueWith('.', digits);
  const withComma = valueWith(',', digits);
  if (withPoint === undefined || withComma === undefined || withPoint === withComma) {
    const value = withPoint ?? withComma;
    return value === undefined ? UNREADABLE : { value };
  }
  if (locale) return { value: decimalMarkOf(locale) === '.' ? withPoint : withComma };
  // One separator with three digits after it. A count has no decimals, so there it marks thousands.
  return isInteger ? { value: Math.max(withPoint, withComma) } : AMBIGUOUS;
}

const CURRENCY_CODES = new Set(Intl.supportedValuesOf('currency'));

/** The Swiss write `CHF-5.00`. */
const isNegative = (before: string): boolean =>
  MINUS.test(before) || CURRENCY_CODES.has(/\b([A-Z]{3})-$/.exec(before)?.[1] ?? '');

/** Accounts write a debt as `(5.00)` or `5.00-`, and shops write other things so. */
function mayBeDebt(before: string, digits: string, after: string): boolean {
  const isAmount = /[.,]\d\d$/.test(digits);
  const isInBrackets = /^\(\p{Sc}? ?$/u.test(before) && /^ ?\p{Sc}?\)$/u.test(after);
  return isAmount && (isInBrackets || /^[-−] ?\p{Sc}?$/u.test(after));
}

function readText(written: string, locale: string | undefined, isInteger: boolean): Reading<number> {
  const text = plainText(written).replace(/[٫．]/g, '.').replace(/[٬，]/g, ',');
  if (EXPONENTIAL.test(text)) return { value: Number(text) };
  const [first, second] = text.matchAll(DIGITS);
  if (!first) return UNREADABLE;
  const [digits] = first;
  const before = text.slice(0, first.index);
  const after = text.slice(first.index + digits.length);
  if (second || mayBeDebt(before, digits, after)) return AMBIGUOUS;
  if (SCALED.test(after)) return UNREADABLE;
  const reading = readDigits(digits, locale, isInteger);
  return 'value' in reading && isNegative(before) ? { value: 0 - reading.value } : reading;
}

/** The one number in a text. The locale settles only what the text leaves open, such as `1.299`. */
export function readNumber(given: string | number, locale: string | undefined, isInteger: boolean): Reading<number> {
  const reading = typeof given === 'number' ? { value: given } : readText(given, locale, isInteger);
  if (!('value' in reading)) return reading;
  const fits = isInteger ? Number.isSafeInteger(reading.value) : Math.abs(reading.value) <= Number.MAX_SAFE_INTEGER;
  return fits ? reading : UNREADABLE;
}
