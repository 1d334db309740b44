export { type Phrase, readQuery, type Term } from './query.ts';
export { type Snippet, snippetOf } from './snippet.ts';
export { isJapanese, splitWords, type Words } from './split.ts';
