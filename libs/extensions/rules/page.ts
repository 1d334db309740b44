import { compile, type JSONPathQuery, type JSONValue } from 'json-p3';
import { wholePath } from '../../config/index.ts';
import type { Document, Selection } from '../../content/document/index.ts';
import { resolveLink } from '../../model/index.ts';
import { type Reading, readJson } from './types/index.ts';

const queries = new Map<string, JSONPathQuery>();

/** What a path finds in a JSON value. With `spreads`, a list that it finds stands for its members. */
export function valuesAt(path: string, json: unknown, spreads: boolean): unknown[] {
  const query = queries.get(path) ?? compile(wholePath(path));
  queries.set(path, query);
  const values: unknown[] = Array.from(query.lazyQuery(json as JSONValue), ({ value }) => value);
  const found = spreads && query.singularQuery() ? values.flat() : values;
  return found.filter((value) => value !== null);
}

/** A response as rules read it: by selectors if it is markup, and by paths if its text is JSON, whatever its label. */
export class RulePage {
  readonly document: Document;
  private readonly isMarkup: boolean;
  private parsed: Reading | undefined;

  constructor(document: Document, isMarkup: boolean) {
    this.document = document;
    this.isMarkup = isMarkup;
  }

  get json(): Reading {
    this.parsed ??= readJson(this.document.text);
    return this.parsed;
  }

  find(selector: string): Selection[] {
    return this.isMarkup ? eachOf(this.document.find(selector)) : [];
  }

  resolve(href: string): string | undefined {
    return this.isMarkup ? this.document.resolve(href) : resolveLink(href, this.document.url);
  }
}

export const eachOf = (selection: Selection): Selection[] =>
  Array.from({ length: selection.length }, (_, at) => selection.eq(at));
