// Cuts a page into pieces to compare. It is no reader of HTML: a piece cut wrongly only makes a page look new.

const TAG = /<(\/?)([a-z!][^\s<>/]*)([^<>]*)>/gi;
const BLOCK_TAG = /^(?:a|p|div|li|tr|h\d|title|d[dt]|pre|option|button|label|script|style|main|nav|section|article)$/;
const SOURCE = /\s(?:(?:data-)?src(?:set)?|poster)=("[^"]*"|'[^']*'|[^\s"']+)|url\([^()]*\)/gi;
/** Attributes that can be all that tells one page from another. */
const TELLING = /\s(?:alt|data-[\w-]{1,40})=("[^"]*"|'[^']*'|[^\s"']+)/gi;
const HREF = /\shref=("[^"]*"|'[^']*'|[^\s"']+)/i;
const CLOCK_TIME = /\b\d\d?:(\d\d):\d\d\b/g;
const UNIX_TIME = /\b(\d{10})(?:\d{3})?\b/g;
/** A long value under a name that says that it is made for each request. */
const ONE_TIME_VALUE =
  /(?:nonce|[cx]srf|token|(?:request|trace)[-_]?id)[\w-]{0,20}["']?\s?[:=]\s?["']?[\w+/=.:-]{10,500}/gi;
const DAY_SECONDS = 86_400;

export interface PageBlocks {
  /** Each paragraph, row, heading, link text and script, after its tag's name. */
  readonly blocks: readonly string[];
  /** The addresses of its images and other media. */
  readonly sources: readonly string[];
  /** As the page wrote them. */
  readonly hrefs: readonly string[];
}

/** Many pages say when they were made. Only minutes are compared, since the site's time zone is unknown. */
function withoutPresentTime(markup: string, now: number): string {
  const minutesAgo = (minutes: string): number => (new Date(now).getUTCMinutes() + 60 - Number(minutes)) % 60;
  return markup
    .replace(CLOCK_TIME, (time, minutes: string) => (minutesAgo(minutes) <= 1 ? '' : time))
    .replace(UNIX_TIME, (time, seconds: string) => (Math.abs(Number(seconds) - now / 1000) < DAY_SECONDS ? '' : time));
}

export function blocksOf(written: string, now: number): PageBlocks {
  const markup = withoutPresentTime(written, now);
  const blocks: string[] = [];
  const sources: string[] = [];
  const hrefs: string[] = [];
  let opener = '';
  let text = '';
  let readTo = 0;
  const endBlock = (): void => {
    const words = (opener === 'script' ? text.replace(ONE_TIME_VALUE, '') : text).trim();
    if (words) blocks.push(`${opener} ${words}`);
    text = '';
  };
  for (const { 0: tag, 1: slash, 2: writtenName = '', 3: attributes = '', index } of markup.matchAll(TAG)) {
    if (index > readTo) text += ` ${markup.slice(readTo, index)}`;
    readTo = index + tag.length;
    const name = writtenName.toLowerCase();
    for (const source of attributes.match(SOURCE) ?? []) sources.push(source);
    if (name !== 'a')
      for (const attribute of attributes.match(TELLING) ?? []) blocks.push(attribute.replace(ONE_TIME_VALUE, ''));
    if (name === 'a') hrefs.push(HREF.exec(attributes)?.[1]?.replace(ONE_TIME_VALUE, '') ?? '');
    if (!BLOCK_TAG.test(name)) continue;
    endBlock();
    opener = slash ? '' : name;
  }
  text += markup.slice(readTo);
  endBlock();
  return { blocks, sources, hrefs };
}
