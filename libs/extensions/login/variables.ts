import { UserError } from '../../base/index.ts';
import { fillVariables, type Login, type LoginStep, type Variables } from '../../config/index.ts';
import { isHttp, resolveLink, withoutFragment } from '../../model/index.ts';
import type { FormValues } from './form.ts';

function filledValues(typed: FormValues, variables: Variables, key: string): FormValues {
  const pairs = Object.entries(typed).map(([name, value]) => [
    name,
    typeof value === 'string' ? fillVariables(value, variables, `${key}.${name}`) : value,
  ]);
  return Object.fromEntries(pairs);
}

/** It keeps its fragment, which may be a route. */
function filledUrl(written: string, variables: Variables, key: string, base?: string): string {
  const address = fillVariables(written, variables, key);
  const url = resolveLink(address, base ?? address);
  if (!url || !isHttp(url)) throw new UserError(`${key}, ${written}, is not a URL like https://site.example/login.`);
  return url + (URL.parse(address, url)?.hash ?? '');
}

function filledStep(step: LoginStep, variables: Variables, key: string, base: string): LoginStep {
  if (step.go) return { go: filledUrl(step.go, variables, `${key}.go`, base) };
  return step.fill ? { fill: filledValues(step.fill, variables, `${key}.fill`) } : step;
}

/** The login as this process uses it, and its URL for a browser. Only a process with one needs the steps' variables. */
export function withVariables(
  written: Login,
  variables: Variables,
  hasBrowser: boolean,
): { login: Login; start: string } {
  const start = filledUrl(written.url, variables, 'login.url');
  const fields = filledValues(written.fields ?? {}, variables, 'login.fields');
  const steps = written.steps?.map((step, at) =>
    hasBrowser ? filledStep(step, variables, `login.steps[${at}]`, start) : step,
  );
  return { login: { ...written, url: withoutFragment(start), fields, steps }, start };
}
