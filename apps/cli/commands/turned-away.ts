import { UserError } from '../../../libs/base/index.ts';
import { isTurnedAway } from '../../../libs/model/index.ts';
import { type CrawlFolder, readRecords } from '../../../libs/storage/index.ts';

const HEADLINE = 'Every seed that answered turned the crawl away.';
const AFTER_BOT_CHECK = "Weft does not try to pass one. Ask the site's owner to let your crawler in.";
const AFTER_DENIAL = 'If you have an account there, give --fresh with --basic-auth, --header, --cookies or a login.';

/** Names the first seed that was turned away, and what can be done. */
export async function turnedAwayError(folder: CrawlFolder): Promise<UserError> {
  for await (const record of readRecords(folder)) {
    const { url, depth, status, reason, detail } = record;
    if (depth > 0 || !isTurnedAway(record)) continue;
    const cause =
      reason === 'bot-check' ? `bot-check (${detail}). ${AFTER_BOT_CHECK}` : `HTTP ${status}. ${AFTER_DENIAL}`;
    return new UserError(`${HEADLINE} ${url}: ${cause}`);
  }
  return new UserError(HEADLINE);
}
