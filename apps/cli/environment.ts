import { readFileSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../../libs/base/index.ts';

/** Adds the variables of `.env`, in the working folder, to those that are not set. Child processes inherit them. */
export async function loadEnvFile(): Promise<void> {
  let bytes: Buffer;
  try {
    bytes = readFileSync('.env');
  } catch (error) {
    // Python's virtual environments are often a folder of this name.
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EISDIR') return;
    throw new UsageError(`Cannot read .env (${codeOf(error) ?? messageOf(error)}). Make it readable, or remove it.`);
  }
  const { parseEnvFile } = await import('../../libs/base/saved-text/index.ts');
  for (const [name, value] of Object.entries(parseEnvFile(bytes, '.env'))) process.env[name] ||= value;
}
