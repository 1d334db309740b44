import { once } from 'node:events';
import { shellWord } from '../../libs/base/index.ts';
import { MACHINE_OPTIONS, type MachineSettings } from '../../libs/config/index.ts';

/** Writes a result, and waits while a slow reader catches up. */
export async function print(text: string): Promise<undefined> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  return undefined;
}

const withoutPasswords = (url: string): string =>
  url.replace(/:[^:/]*@/, ':PASSWORD@').replace(/(sentinelPassword=)[^&]*/, '$1PASSWORD');

/** A command line to suggest, which finds the crawl where this command did. */
export function commandLine({ data, redis }: MachineSettings, ...words: string[]): string {
  const place = [
    ...(data === (process.env.WEFT_DATA || MACHINE_OPTIONS.data.default) ? [] : ['--data', data]),
    ...(redis && !process.env.WEFT_REDIS ? ['--redis', withoutPasswords(redis)] : []),
  ];
  const program = process.env.npm_lifecycle_event === 'start' ? 'npm start --' : 'weft';
  return `${program} ${[...words, ...place].map(shellWord).join(' ')}`;
}
