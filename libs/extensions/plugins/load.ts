import { stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf, messageOf, UserError } from '../../base/index.ts';
import { nearest } from '../../config/index.ts';
import type { Plugin } from './contract.ts';

const HOOKS = ['rewrite', 'scope', 'prefetch', 'fetch', 'extract', 'write', 'postprocess'] as const;

export interface LoadedPlugin extends Plugin {
  readonly name: string;
}

/** A package is looked for from `directory`, and then from Weft's own place. */
async function urlOf(module: string, directory: string): Promise<string> {
  let path = module;
  try {
    if (!isAbsolute(module)) path = createRequire(join(directory, 'plugin.js')).resolve(module);
  } catch {
    return module;
  }
  // A worker outlives its crawls, and must not run a file as it was before an edit.
  return `${pathToFileURL(path)}?${(await stat(path)).mtimeMs}`;
}

/** A UserError names the plug-in that this process lacks, or cannot use. */
export async function loadPlugin(
  module: string,
  directory: string,
  warn: (message: string) => void,
): Promise<LoadedPlugin> {
  let exported: Record<string, unknown>;
  try {
    const namespace = await import(await urlOf(module, directory));
    exported = { ...namespace.default, ...namespace };
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT' || messageOf(error).startsWith(`Cannot find package '${module}'`);
    const fix = isAbsolute(module) ? 'Put it at that path on every worker' : 'Install it where the worker starts';
    if (isMissing) throw new UserError(`This worker lacks the plug-in ${module}. ${fix}.`);
    throw new UserError(`The plug-in ${module} cannot be loaded: ${messageOf(error).split('\n', 1)[0]}`);
  }
  const given = HOOKS.filter((hook) => exported[hook] !== undefined);
  const wrong = given.find((hook) => typeof exported[hook] !== 'function');
  if (wrong) throw new UserError(`The plug-in ${module} exports ${wrong}, which must be a function.`);
  if (given.length === 0) throw new UserError(`The plug-in ${module} exports none of ${HOOKS.join(', ')}.`);
  for (const name of Object.keys(exported)) {
    const guess = nearest(name, HOOKS);
    if (guess && !(guess in exported))
      warn(`The plug-in ${module} exports ${name}, which is never called. Is it ${guess}?`);
  }
  return {
    ...Object.fromEntries(given.map((hook) => [hook, exported[hook]])),
    name: isAbsolute(module) ? basename(module) : module,
  };
}
