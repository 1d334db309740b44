export { CRAWL_OPTIONS, type CrawlOptions, FILE_OPTIONS, type Settings, settingsOf } from './crawl.ts';
export {
  type CheckedFile,
  type CrawlFileProblem,
  checkCrawlFile,
  readCrawlFile,
  storedOptions,
  storeOptions,
} from './crawl-file.ts';
export { EXPORT_OPTIONS } from './export.ts';
export { type Field, type Fields, type FieldType, wholePath } from './fields.ts';
export { hasCredentials, isSteered, readsSitemaps, seatsOf, soonestRevisitOf, usesBrowser } from './implied.ts';
export { moduleContinues } from './lists.ts';
export type { Login, LoginStep } from './login.ts';
export { type BrowserSettings, MACHINE_OPTIONS, MAX_PARTITIONS, type MachineSettings } from './machine.ts';
export { parseSince, parseTime, type Since } from './moment.ts';
export { checkName, nameFromHost } from './name.ts';
export { nearest } from './nearest.ts';
export {
  flagOf,
  givenOptions,
  type Option,
  type OptionTable,
  type Parsed,
  parseOptions,
  repeatable,
  toggle,
  variableOf,
} from './option.ts';
export { parseWebhookUrl } from './options/webhook.ts';
export { withPathsFrom } from './paths.ts';
export { keyText } from './problems.ts';
export { CHANGEABLE_OPTIONS, resumeOptions, upgradedOptions } from './resume.ts';
export { isTemplate, type LinkSource, type Rule, sendsPosts, steers } from './rules.ts';
export { crawlFileSchema } from './schema.ts';
export {
  type Credential,
  isSecretHeader,
  MASK,
  maskSecrets,
  parseBasicAuth,
  parseHeader,
  splitOrigin,
} from './secrets.ts';
export { BODY_PLACEHOLDER, PLACEHOLDER, placeholdersOf, type RequestTemplate } from './templates.ts';
export * as values from './values.ts';
export { fillVariables, type Variables } from './variables.ts';
export { PACKAGE_ROOT, SOFTWARE, VERSION } from './version.ts';
export { openShareOf, opensInMs } from './window.ts';
