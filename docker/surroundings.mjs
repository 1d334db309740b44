// What differs inside a container: which hosts a proxy can reach, and which paths outlast it.
import { existsSync, statSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { parseArgs } from 'node:util';

/** Docker hands its client's proxy variables to every container. */
export function bypassProxy(env, host) {
  env.no_proxy = [env.no_proxy || env.NO_PROXY, host].filter(Boolean).join(',');
}

/** The command's --out, if it lies neither in the working folder, which is the host's, nor in another mount. */
export function lostOutput(args) {
  const { out } = parseArgs({ args, options: { out: { type: 'string' } }, strict: false }).values;
  if (typeof out !== 'string' || `${resolve(out)}${sep}`.startsWith(`${resolve()}${sep}`)) return undefined;
  let existing = resolve(out);
  while (!existsSync(existing)) existing = dirname(existing);
  return statSync(existing).dev === statSync('/').dev ? out : undefined;
}
