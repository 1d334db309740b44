import { UsageError } from '../base/index.ts';

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,79}$/u;

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The name with `{date}` filled in. It is safe as a folder's name and inside a key. */
export function checkName(written: string): string {
  const name = written.replaceAll('{date}', today());
  if (NAME.test(name)) return name;
  const rule = 'up to 80 letters, digits, dots, dashes and underscores, starting with a letter or digit';
  throw new UsageError(`${JSON.stringify(written)} is not a crawl's name: use ${rule}.`);
}

export const nameFromHost = (host: string): string =>
  host
    .replace(/[^a-z\d._-]+/g, '-')
    .replace(/^[^a-z\d]+|-$/g, '')
    .slice(0, 80) || 'crawl';
