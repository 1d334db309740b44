// A bot check is trouble like a 429: the host is left alone for a while, and nothing answers the check.
import { botCheckVendor, MAX_BOT_CHECK_BYTES } from '../content/index.ts';
import type { Response } from '../http/fetch/index.ts';
import { readDecoded } from '../http/index.ts';
import type { FetchResult } from './request.ts';
import { type Diagnosis, diagnose } from './trouble.ts';
import type { VisitChange } from './visit.ts';

/** `content` is the response's body, decompressed, or the DOM that it became. */
export function diagnoseBotCheck(response: Response, content: Buffer | undefined): Diagnosis | undefined {
  const vendor = botCheckVendor(response, content);
  return vendor ? { kind: 'busy', reason: 'bot-check', detail: `by ${vendor}, HTTP ${response.status}` } : undefined;
}

/** `diagnose`, with a look at the body for a bot check. */
export async function diagnoseWithBody(answer: FetchResult, hostHasAnswered: boolean): Promise<Diagnosis | undefined> {
  const trouble = diagnose(answer, hostHasAnswered);
  if (answer.kind === 'failure') return trouble;
  const mayBeCheck = answer.body.length <= MAX_BOT_CHECK_BYTES;
  const decoded = mayBeCheck ? await readDecoded(answer.body, answer.headers, MAX_BOT_CHECK_BYTES + 1) : undefined;
  return diagnoseBotCheck(answer, decoded?.bytes) ?? trouble;
}

/** Nothing of a bot check is kept that a reader could take for the page: no body, and no status but an error's. */
export const withoutBotCheck = ({ status }: Response): VisitChange => ({
  response: undefined,
  content: undefined,
  wholeContent: undefined,
  unchanged: undefined,
  links: [],
  record: { status: status >= 400 ? status : null, title: null, contentType: null, charset: null },
});
