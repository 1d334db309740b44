export { type CrawlOptions, crawlOptions, readsSitemaps, resumeOptions, type Settings, settingsOf } from './crawl.ts';
export { readCrawlFile, storedOptions, storeOptions } from './crawl-file.ts';
export { type Machine, machineOptions } from './machine.ts';
export { checkName, nameFromHost } from './name.ts';
export { nearest } from './nearest.ts';
export {
  flagOf,
  givenOptions,
  type Option,
  type OptionTable,
  type Parsed,
  parseOptions,
  variableOf,
} from './option.ts';
export * as values from './values.ts';
export { packageRoot, software, version } from './version.ts';
export { opensInMs } from './window.ts';
