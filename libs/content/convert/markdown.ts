import { marked } from 'marked';
import { parseDocument } from 'yaml';
import type { Conversion, ConversionTask, DocumentProperties } from './conversion.ts';

const FRONT_MATTER = /^---[ \t]*\r?\n(.*?)\r?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/s;

/** Undefined for what only looks like front matter, such as a paragraph between two rules. */
function propertiesIn(yaml: string): DocumentProperties | undefined {
  const document = parseDocument(yaml, { schema: 'failsafe' });
  const values: unknown = document.errors.length === 0 && document.toJS();
  if (typeof values !== 'object' || values === null || Array.isArray(values)) return undefined;
  const texts = new Map(
    Object.entries(values).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
  return {
    title: texts.get('title'),
    description: texts.get('description'),
    author: texts.get('author'),
    published: texts.get('date'),
    modified: texts.get('lastmod') ?? texts.get('updated'),
    lang: texts.get('lang'),
  };
}

/** GitHub's dialect, with YAML front matter. */
export async function convertMarkdown({ bytes }: ConversionTask): Promise<Conversion> {
  const text = new TextDecoder().decode(bytes);
  const [frontMatter = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const properties = propertiesIn(yaml);
  return { ...properties, html: await marked.parse(properties ? text.slice(frontMatter.length) : text) };
}
