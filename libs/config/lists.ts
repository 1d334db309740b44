// How a variable is split into a list. A line break always ends an item, and a space does unless the item can hold it.

/** Whether the word after a space belongs to the item before it. */
export type Continues = (item: string, word: string) => boolean;

export const toEndOfLine: Continues = () => true;

/** `/my docs/*` is one pattern, and `/a/* *.pdf` are two. */
export const patternContinues: Continues = (_, word) => !/^(?:\/|re:|\*.)|:\/\//.test(word);

/** A path goes on to its extension, and a package's name is one word. */
export const moduleContinues: Continues = (item, word) =>
  /^\.{0,2}\//.test(item) && !/\.[cm]?[jt]s$/.test(item) && !/^[./@]/.test(word);

/** `https://site.example/my docs/` is one seed, since `docs/` names no host. */
export const seedContinues: Continues = (item, word) =>
  /:\/\/[^/]+\/./.test(item) && /^(?!localhost\b)[^/.:]+(?:\/|\.(?:html?|php|pdf)$)/.test(word);

export function splitList(text: string, continues: Continues = () => false): string[] {
  return text.split('\n').flatMap((line) => {
    const items: string[] = [];
    for (const [spaced, word = ''] of line.trim().matchAll(/\s*(\S+)/g)) {
      const item = items.at(-1);
      if (item !== undefined && continues(item, word)) items[items.length - 1] = item + spaced;
      else items.push(word);
    }
    return items;
  });
}
