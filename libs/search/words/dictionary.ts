import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Jieba } from '@node-rs/jieba';

let loaded: Jieba | undefined;

/** Loading takes a quarter of a second and 50 MB, so it waits for the first Chinese text. */
function jieba(): Jieba {
  if (!loaded) {
    const require = createRequire(import.meta.url);
    const library: { Jieba: typeof Jieba } = require('@node-rs/jieba');
    loaded = library.Jieba.withDict(readFileSync(require.resolve('@node-rs/jieba/dict.txt')));
  }
  return loaded;
}

/** Unknown words are not guessed: a guess depends on its neighbours, so a query and a page would disagree. */
export const cutChinese = (run: string): string[] => jieba().cut(run, false);

/** The dictionary's shorter words inside a long one. */
export const subwordsOf = (word: string): string[] =>
  word.length > 2 ? jieba().cutForSearch(word, false).slice(0, -1) : [];
