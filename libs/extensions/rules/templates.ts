// Fills a rule's templates with a page's values, which stay text wherever they go.
import { BODY_PLACEHOLDER, PLACEHOLDER, placeholdersOf, type RequestTemplate } from '../../config/index.ts';
import type { Post } from '../../model/index.ts';
import { type Combination, combinations, type FieldValues } from './rule-set.ts';

/** Leaves `@`, `,` and `:` as sites write them. The pass through a Buffer mends lone surrogates, which would throw. */
const escapeValue = (text: string): string =>
  encodeURIComponent(Buffer.from(text).toString()).replace(/%(40|2C|3A)/g, decodeURIComponent);

/** A value that starts the template is a URL. Anywhere else it is text, and cannot add a segment or a parameter. */
const fillUrl = (template: string, chosen: Combination): string =>
  template.replace(PLACEHOLDER, (_, name: string, at: number) => {
    const value = String(chosen.get(name));
    return at === 0 ? value : escapeValue(value);
  });

/** A text that is one placeholder and no more takes the value as it is, so that a number stays one. */
function fillText(template: unknown, chosen: Combination): unknown {
  if (typeof template !== 'string') return template;
  const whole = /^\{.*\}$/.test(template) ? chosen.get(template.slice(1, -1)) : undefined;
  return whole ?? template.replace(BODY_PLACEHOLDER, (_, name: string) => String(chosen.get(name)));
}

function postOf({ form, json }: RequestTemplate, chosen: Combination): Post | undefined {
  if (json) return { contentType: 'application/json', body: JSON.stringify(json, (_, part) => fillText(part, chosen)) };
  if (!form) return undefined;
  const pairs = Object.entries(form).flatMap(([name, values]) =>
    [values].flat().map((value): [string, string] => [name, String(fillText(value, chosen))]),
  );
  return { contentType: 'application/x-www-form-urlencoded', body: new URLSearchParams(pairs).toString() };
}

/** A request for each combination of the values that the template names. */
export function* fillTemplate(
  template: RequestTemplate,
  values: FieldValues,
): Generator<{ href: string; post: Post | undefined }> {
  const namesInUrl = placeholdersOf({ url: template.url });
  for (const chosen of combinations(values, placeholdersOf(template))) {
    const hasDotSegment = namesInUrl.some((name) => chosen.get(name) === '.' || chosen.get(name) === '..');
    if (!hasDotSegment) yield { href: fillUrl(template.url, chosen), post: postOf(template, chosen) };
  }
}
