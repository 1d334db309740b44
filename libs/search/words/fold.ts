const NOT_ASCII = /[^\0-\x7f]+/g;
/** Accents of Latin, Greek and Cyrillic, vowel points of Hebrew and Arabic, and what is invisible inside a word. */
const IGNORED = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u0652]|[\ufe00-\ufe0f]|[\u00ad\u0640\u2060]/g;
/** Signs such as ™ would turn into letters and join the word before them. */
const SIGN = /\p{So}/gu;
const CHARACTER = /.[\p{M}\u1160-\u11ff\uff9e\uff9f]{0,1000}/gsu;
/** No language puts more marks on one letter (Unicode's Stream-Safe Text Format). */
const MANY_MARKS = /[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])/gu;

/** Sorting a run of marks takes quadratic time, so a grapheme joiner, past which none is moved, cuts long runs. */
const normalize = (text: string, form: 'NFKD' | 'NFC'): string =>
  (text.length > 30 ? text.replace(MANY_MARKS, '$&\u034f') : text).normalize(form);

export function foldRun(run: string): string {
  const decomposed = normalize(run.replace(SIGN, ' '), 'NFKD');
  return normalize(decomposed.toLowerCase().replace(IGNORED, '').replaceAll('ς', 'σ'), 'NFC');
}

/** The form in which text is compared: no case, accents, ligatures or widths. */
export const fold = (text: string): string => text.replace(NOT_ASCII, foldRun).toLowerCase();

/** From this place in the folded text on, the original is `by` characters ahead. */
interface Shift {
  readonly from: number;
  readonly by: number;
}

function shiftAt(shifts: readonly Shift[], at: number): number {
  let low = 0;
  let high = shifts.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((shifts[middle] as Shift).from <= at) low = middle + 1;
    else high = middle;
  }
  return shifts[low - 1]?.by ?? 0;
}

/** The folded text, and the way back from a place in it to the same place in `text`. */
export function foldTraced(text: string): { folded: string; placeOf: (at: number) => number } {
  const shifts: Shift[] = [];
  let by = 0;
  const trace = (run: string, start: number): string => {
    const whole = foldRun(run);
    if (whole.length === run.length) return whole;
    return run.replace(CHARACTER, (character: string, at: number) => {
      const folded = foldRun(character);
      if (folded.length !== character.length) {
        by += character.length - folded.length;
        shifts.push({ from: start + at + character.length - by, by });
      }
      return folded;
    });
  };
  const folded = text.replace(NOT_ASCII, trace).toLowerCase();
  return { folded, placeOf: (at) => at + shiftAt(shifts, at) };
}
