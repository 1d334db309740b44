// The two indexes of a crawl. docs/opensearch.md describes each field.

export const MAPPING_FORMAT = 1;

const keyword = { type: 'keyword', ignore_above: 8000 } as const;
const text = { type: 'text', analyzer: 'cjk_pairs' } as const;
const words = { type: 'text', analyzer: 'weft_words' } as const;
const date = { type: 'date', ignore_malformed: true } as const;

const ANALYSIS = {
  tokenizer: { weft_words: { type: 'char_group', tokenize_on_chars: ['whitespace', 'punctuation', 'symbol'] } },
  analyzer: {
    // For the user's own queries. Chinese, Japanese and Korean become overlapping pairs, which needs no dictionary.
    cjk_pairs: { tokenizer: 'standard', filter: ['cjk_width', 'lowercase', 'asciifolding', 'cjk_bigram'] },
    // For text that `splitWords` has folded and split already.
    weft_words: { tokenizer: 'weft_words' },
  },
};

/** No page can add a field, so no page can clash with another. Shards and replicas are left to the cluster's templates. */
export const PAGES_INDEX = {
  settings: { analysis: ANALYSIS },
  mappings: {
    _meta: { format: MAPPING_FORMAT },
    dynamic: false,
    _source: { excludes: ['words', 'values', 'copy'] },
    properties: {
      url: keyword,
      host: keyword,
      title: text,
      description: text,
      text,
      lang: keyword,
      status: { type: 'short' },
      contentType: keyword,
      depth: { type: 'integer' },
      bytes: { type: 'long' },
      fetchedAt: date,
      meta: { properties: { author: text, published: date, modified: date, canonical: keyword } },
      fields: { type: 'object', enabled: false },
      values: {
        type: 'nested',
        properties: {
          name: keyword,
          text: { ...text, fields: { exact: { ...keyword, ignore_above: 256 } } },
          number: { type: 'double' },
        },
      },
      error: keyword,
      lease: keyword,
      words: { properties: { title: words, body: words, extra: words } },
      copy: {
        properties: {
          key: keyword,
          digest: keyword,
          standing: { type: 'long' },
          sketch: { type: 'binary', doc_values: true },
        },
      },
    },
  },
};

/** How far each page log is indexed, and a tombstone for each URL that has no page to search. */
export const STATE_INDEX = {
  mappings: {
    _meta: { format: MAPPING_FORMAT },
    dynamic: false,
    properties: { lease: keyword, error: keyword },
  },
};
