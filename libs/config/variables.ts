// `${NAME}` stays as written wherever options are stored, and is filled in by the process that uses the value.
import { UserError } from '../base/index.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

/** `${NAME}`, or `${NAME[0]}` for an item of a JSON array. `$${` is a literal `${`. */
export const VARIABLE = /(?<!\$)\$\{([A-Za-z_]\w*)(?:\[(\d+)\])?\}/g;

export const hasVariable = (text: string): boolean => text.search(VARIABLE) !== -1;

function itemOf(json: string | undefined, index: number): string | undefined {
  try {
    return JSON.parse(json ?? '')[index]?.toString();
  } catch {
    return undefined;
  }
}

/** `user` names the option, for the message about a variable that is not set. */
export function fillVariables(text: string, variables: Variables, user: string): string {
  return text.replace(new RegExp(`\\$\\$\\{|${VARIABLE.source}`, 'g'), (all, name?: string, index?: string) => {
    if (!name) return all.slice(1);
    const value = index ? itemOf(variables[name], Number(index)) : variables[name];
    if (value) return value;
    throw new UserError(`${user} needs the variable ${name}, which is not set here. Export it, or put it in .env.`);
  });
}
