import { readFileSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../../libs/base/index.ts';

/**
 * Adds the variables of `.env`, in the working folder, to those that are not set, and gives its warnings. Child
 * processes inherit the variables.
 */
export async function loadEnvFile(): Promise<readonly string[]> {
  let bytes: Buffer;
  try {
    bytes = readFileSync('.env');
  } catch (error) {
    // Python's virtual environments are often a folder of this name.
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EISDIR') return [];
    throw new UsageError(`Cannot read .env (${codeOf(error) ?? messageOf(error)}). Make it readable, or remove it.`);
  }
  const { parseEnvFile } = await import('./env-file.ts');
  const { variables, warnings } = parseEnvFile(bytes, '.env');
  for (const [name, value] of Object.entries(variables)) process.env[name] ||= value;
  return warnings;
}
