// The `login` of a crawl file.
import * as z from 'zod';
import { UsageError } from '../base/index.ts';
import { isHttp } from '../model/index.ts';
import { compilePattern } from '../scope/index.ts';
import { listOf, mapOf, parsedBy, text, textThat } from './values.ts';
import { hasVariable } from './variables.ts';

const isUrl = (url: string): boolean => hasVariable(url) || isHttp(URL.parse(url)?.href ?? '');

function refuseUserName(url: string): void {
  if (/^[^/]*\/\/[^/]*@/.test(url)) throw new UsageError('the URL holds a user name. Give that as basicAuth');
}

const loginUrl = parsedBy((url) => {
  refuseUserName(url);
  if (!isUrl(url)) throw new UsageError('give the whole URL, as in https://site.example/login');
  return url;
});

const typed = z.union([z.string(), z.number().transform(String), z.boolean()], { error: 'expected text in quotes' });

const MAX_STEPS = 50;

const stepUrl = parsedBy((url) => {
  refuseUserName(url);
  if (!url.startsWith('/') && !isUrl(url)) throw new UsageError('give a whole URL, or a path that starts with /');
  return url;
});

const step = mapOf({
  go: stepUrl.optional().describe('A URL to open, or a path on the site of login.url.'),
  fill: z
    .record(z.string(), typed, 'expected "selector": "text" pairs, with the selector in quotes')
    .refine((boxes) => Object.keys(boxes).length > 0, 'it names no box')
    .optional()
    .describe("What to type, by the boxes' selectors."),
  press: text.optional().describe('A selector for what to click, or Enter for that key.'),
  wait: text.optional().describe('A selector to wait for.'),
}).refine((actions) => Object.keys(actions).length === 1, {
  error: 'a step is one of go, fill, press and wait. Start each with a dash',
  when: ({ issues }) => issues.length === 0,
});

const steps = z
  .array(step, 'expected a list, in which each step starts with a dash')
  .min(1, 'it has no step')
  .max(MAX_STEPS, `a login has at most ${MAX_STEPS} steps`);

export const login = mapOf({
  url: loginUrl.describe('The page with the login form.'),
  form: text.optional().describe('A selector for the form. By default, the one with a password box.'),
  fields: z
    .record(z.string(), typed, 'expected "name: value" lines')
    .optional()
    .describe("What to type, by the inputs' names."),
  steps: steps.optional().describe('What to do in a browser, in place of form and fields.'),
  success: text.describe('A selector that only a logged-in page matches.'),
  logout: listOf(textThat(compilePattern, 'a pattern')).default([]).describe('More URLs that would end the session.'),
})
  .refine(({ fields, steps }) => fields || steps, { path: ['fields'] })
  .refine(({ form, fields, steps }) => !steps || !(form || fields), {
    path: ['steps'],
    error: 'steps take the place of form and fields. Leave those out',
  });

export type Login = z.output<typeof login>;

export type LoginStep = z.output<typeof step>;
