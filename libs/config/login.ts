// The `login` of a crawl file.
import * as z from 'zod';
import { UsageError } from '../base/index.ts';
import { isHttp } from '../model/index.ts';
import { compilePattern } from '../scope/index.ts';
import { listOf, mapOf, parsedBy, text, textThat } from './values.ts';
import { hasVariable } from './variables.ts';

const isUrl = (url: string): boolean => hasVariable(url) || isHttp(URL.parse(url)?.href ?? '');

const loginUrl = parsedBy((url) => {
  if (/^[^/]*\/\/[^/]*@/.test(url)) throw new UsageError('the URL holds a user name. Give that as basicAuth');
  if (!isUrl(url)) throw new UsageError('give the whole URL, as in https://site.example/login');
  return url;
});

const typed = z.union([z.string(), z.number().transform(String), z.boolean()], { error: 'expected text in quotes' });

export const login = mapOf({
  url: loginUrl.describe('The page with the login form.'),
  form: text.optional().describe('A selector for the form. By default, the one with a password box.'),
  fields: z.record(z.string(), typed, 'expected "name: value" lines').describe("What to type, by the inputs' names."),
  success: text.describe('A selector that only a logged-in page matches.'),
  logout: listOf(textThat(compilePattern, 'a pattern')).default([]).describe('More URLs that would end the session.'),
});

export type Login = z.output<typeof login>;
