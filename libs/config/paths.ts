import { resolve } from 'node:path';
import type { CrawlOptions } from './crawl.ts';
import { hasVariable } from './variables.ts';

/** Makes paths absolute, so that they mean the same to a worker or a resume that starts in another folder. */
export function withPathsFrom(base: string, options: CrawlOptions): CrawlOptions {
  const { seedsFile, cookies, plugins } = options;
  const absolute = (path: string): string => (path === '-' || hasVariable(path) ? path : resolve(base, path));
  const moduleOf = (name: string): string => (/^\.|^[^@].*\.[cm]?[jt]s$/.test(name) ? absolute(name) : name);
  return {
    ...options,
    ...(seedsFile !== undefined && { seedsFile: absolute(String(seedsFile)) }),
    ...(cookies !== undefined && { cookies: absolute(String(cookies)) }),
    ...(plugins !== undefined && { plugins: [plugins].flat().map(String).map(moduleOf) }),
  };
}
