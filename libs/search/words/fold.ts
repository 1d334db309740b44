const NOT_ASCII = /[^\0-\x7f]+/g;
/** Accents of Latin, Greek and Cyrillic, vowel points of Hebrew and Arabic, and what is invisible inside a word. */
const IGNORED = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u0652]|[\ufe00-\ufe0f]|[\u00ad\u0640\u2060]/g;
/** Signs such as ™ would turn into letters and join the word before them. */
const SIGN = /\p{So}/gu;
const CHARACTER = /.[\p{M}\u1160-\u11ff\uff9e\uff9f]*/gsu;

export const foldRun = (run: string): string =>
  run.replace(SIGN, ' ').normalize('NFKD').toLowerCase().replace(IGNORED, '').replaceAll('ς', 'σ').normalize('NFC');

/** The form in which text is compared: no case, accents, ligatures or widths. */
export const fold = (text: string): string => text.replace(NOT_ASCII, foldRun).toLowerCase();

/** The folded text, and the way back from a place in it to the same place in `text`. */
export function foldTraced(text: string): { folded: string; placeOf: (at: number) => number } {
  const shifts: { from: number; by: number }[] = [];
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
  return { folded, placeOf: (at) => at + (shifts.findLast(({ from }) => from <= at)?.by ?? 0) };
}
