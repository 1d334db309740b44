export { type Phrase, readQuery, type Term } from './query.ts';
export { type Snippet, snippetAmong, snippetOf } from './snippet.ts';
export { isJapanese, splitWords, type Words } from './split.ts';
