import { UsageError } from '../../base/index.ts';
import type { OptionTable } from '../option.ts';
import { orNone } from '../values.ts';
import { hasVariable } from '../variables.ts';

/** No message repeats the address, as it may hold a token. */
export function parseWebhookUrl(written: string): string {
  const url = URL.parse(written);
  if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError('this is not an http:// or https:// address');
  if (url.username || url.password)
    throw new UsageError('a user and password are not sent. Check the signature instead');
  return url.href;
}

/** Who is told of changes. */
export const WEBHOOK_OPTIONS = {
  webhook: {
    type: orNone((written) => (hasVariable(written) ? written : parseWebhookUrl(written))),
    value: 'URL',
    default: 'none',
    help: 'POST each change to this address, signed with the variable WEFT_WEBHOOK_SECRET.',
  },
} as const satisfies OptionTable;
