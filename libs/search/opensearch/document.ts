// A page as OpenSearch is given it.
import { hostOf, isSuccess } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import { digestOf, type PageAnalysis, standingOf } from '../analysis/index.ts';

/** Each is a document of its own to Lucene. */
const MAX_VALUES = 1000;
const MAX_VALUE_DEPTH = 10;

/** One value of a scraped field. Its name is data, so any names and types fit the one mapping. */
interface FieldValue {
  /** Dotted, as in `products.price`. */
  readonly name: string;
  readonly text: string;
  readonly number?: number;
}

function* valuesOf(value: unknown, path: readonly string[]): Generator<FieldValue> {
  if (value === null || value === undefined || path.length > MAX_VALUE_DEPTH) return;
  if (Array.isArray(value)) {
    for (const item of value.flat(MAX_VALUE_DEPTH)) if (!Array.isArray(item)) yield* valuesOf(item, path);
  } else if (typeof value === 'object') {
    for (const [key, item] of Object.entries(value)) yield* valuesOf(item, [...path, key]);
  } else yield { name: path.join('.'), text: String(value), ...(typeof value === 'number' && { number: value }) };
}

function firstValuesOf(fields: LogLine['fields']): FieldValue[] {
  const values: FieldValue[] = [];
  for (const value of valuesOf(fields, [])) if (values.push(value) === MAX_VALUES) break;
  return values;
}

/** A page with no text, such as an answer of an API, is still worth finding by its fields. */
export const isSearchable = (line: LogLine, { article, damage }: PageAnalysis): boolean =>
  line.kind === 'page' && isSuccess(line) && !line.noindex && !damage && (article !== undefined || hasFields(line));

const hasFields = ({ fields = {} }: LogLine): boolean => Object.keys(fields).length > 0;

/** All of a page but the parts whose shape the site decides. */
export function plainDocumentOf(line: LogLine, analysis: PageAnalysis): object {
  const { url, status, contentType, depth, bytes, fetchedAt, lease, key } = line;
  const { title = line.title, article, words, signature } = analysis;
  const sketch = signature && Buffer.from(signature.sketch).toString('base64');
  const copy = { key, digest: digestOf(line, analysis), standing: standingOf(line), sketch };
  return {
    url,
    host: hostOf(url),
    title,
    ...article,
    status,
    contentType,
    depth,
    bytes,
    fetchedAt,
    lease,
    words,
    copy,
  };
}

export const documentOf = (line: LogLine, analysis: PageAnalysis): object => ({
  ...plainDocumentOf(line, analysis),
  meta: { ...analysis.metadata, canonical: line.canonical ?? analysis.metadata?.canonical ?? null },
  fields: line.fields,
  values: firstValuesOf(line.fields),
});
