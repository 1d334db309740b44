// Most tags and attributes have one of a few names. To find those in the page's source, without cutting out a new
// string for each, also makes every later comparison of them cheap.

const COMMON = `a b br button code dd div dl dt em h1 h2 h3 h4 i img input li link meta option p path pre script section
  span strong svg table td th tr ul alt class content href id name rel role src style target title type`;
/** An object's keys are the very strings that the code's literals are. */
const NAMES = Object.keys(Object.fromEntries(COMMON.split(/\s+/).map((name) => [name, true])));

const SLOTS = 4096;

const slotOf = (text: string, start: number, end: number): number =>
  (text.charCodeAt(start) * 131 + text.charCodeAt(end - 1) * 7 + end - start) % SLOTS;

const NAMES_BY_SLOT = Array.from<string | undefined>({ length: SLOTS });
for (const name of NAMES) NAMES_BY_SLOT[slotOf(name, 0, name.length)] = name;

/** The name between two places of the source, in lower case. */
export function nameAt(source: string, start: number, end: number): string {
  const name = NAMES_BY_SLOT[slotOf(source, start, end)];
  if (name?.length !== end - start) return source.slice(start, end).toLowerCase();
  for (let at = 0; at < name.length; at++) {
    if (name.charCodeAt(at) !== source.charCodeAt(start + at)) return source.slice(start, end).toLowerCase();
  }
  return name;
}
