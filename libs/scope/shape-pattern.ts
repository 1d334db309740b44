import { hostOf } from '../model/index.ts';
import { compilePattern } from './pattern.ts';

const escaped = (text: string): string => text.replace(/[.+?^$()|[\]\\]/g, '\\$&');

const expressionFor = (part: string): string => escaped(part).replaceAll('*', '[^/?]*').replaceAll('{n}', '\\d+');

/** A pattern for the URLs of one shape on one host, if one can be made that matches these examples of it. */
export function patternOfShape(shape: string, examples: readonly string[]): string | undefined {
  const [path = '', query] = shape.split('?');
  const names = query?.split('&').map((name) => `(?=.*[?&;]${expressionFor(name)})`);
  const end = names ? `${names.join('')}\\?` : '$';
  // A glob's star takes slashes too, so it would exclude more than the shape.
  const pattern = `re:^https?://${escaped(hostOf(examples[0] ?? ''))}(:\\d+)?${expressionFor(path)}${end}`;
  try {
    return examples.every(compilePattern(pattern)) ? pattern : undefined;
  } catch {
    // A path's own braces can spoil the expression.
    return undefined;
  }
}
