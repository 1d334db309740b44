import { locale } from './fields.ts';
import { login } from './login.ts';
import { type OptionTable, type Parsed, parseOptions, type Written } from './option.ts';
import { ACCESS_OPTIONS } from './options/access.ts';
import { CONTENT_OPTIONS } from './options/content.ts';
import { LIMITS_OPTIONS } from './options/limits.ts';
import { NETWORK_OPTIONS } from './options/network.ts';
import { OUTPUT_OPTIONS } from './options/output.ts';
import { PACE_OPTIONS } from './options/pace.ts';
import { REVISIT_OPTIONS } from './options/revisit.ts';
import { SCOPE_OPTIONS } from './options/scope.ts';
import { SCRAPING_OPTIONS } from './options/scraping.ts';
import { WEBHOOK_OPTIONS } from './options/webhook.ts';
import { rules, withLocales } from './rules.ts';
import { SOFTWARE } from './version.ts';

/** The options of `weft crawl`, in the order in which help and the docs list them. */
export const CRAWL_OPTIONS = {
  ...SCOPE_OPTIONS,
  ...LIMITS_OPTIONS,
  ...CONTENT_OPTIONS,
  ...REVISIT_OPTIONS,
  ...WEBHOOK_OPTIONS,
  ...PACE_OPTIONS,
  ...NETWORK_OPTIONS,
  ...ACCESS_OPTIONS,
  ...SCRAPING_OPTIONS,
  ...OUTPUT_OPTIONS,
} as const satisfies OptionTable;

const SECTION_OPTIONS = {
  login: { type: login, help: 'A form to log in with, or steps in a browser.' },
  locale: { type: locale, help: 'How the site writes numbers and dates, such as de-DE, for fields with a type.' },
  rules: { type: rules, repeatable: true, help: 'What to pick out of pages, and where to go from them.' },
} as const satisfies OptionTable;

const { config: _config, ...storable } = CRAWL_OPTIONS;

/** The keys of a crawl file. */
export const FILE_OPTIONS = { ...storable, ...SECTION_OPTIONS } as const;

const ALL_OPTIONS = { ...CRAWL_OPTIONS, ...SECTION_OPTIONS } as const;

export type CrawlOptions = Written;
export type Settings = Parsed<typeof ALL_OPTIONS>;

export function settingsOf(options: CrawlOptions): Settings {
  const parsed = parseOptions(ALL_OPTIONS, options);
  const settings = { ...parsed, rules: withLocales(parsed.rules, parsed.locale) };
  return settings.userAgent.length > 0 ? settings : { ...settings, userAgent: [SOFTWARE] };
}
