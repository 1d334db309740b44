import type { Trouble } from '../frontier/index.ts';
import type { FetchResult } from './request.ts';

export interface Diagnosis extends Trouble {
  /**
   * `lasting`: trying again cannot help. `busy`: the host asks for a pause. `down`: the host cannot be reached, through
   * no fault of this URL. `proxy`: nor of the host. `unclear`: it may be this URL alone.
   */
  readonly kind: 'lasting' | 'busy' | 'down' | 'proxy' | 'unclear';
}

/** What is wrong with an answer, if anything. The guard's refusals are the caller's to handle. */
export function diagnose(answer: FetchResult, hostHasAnswered: boolean): Diagnosis | undefined {
  if (answer.kind === 'response') {
    const { status } = answer;
    if (status !== 429 && (status < 500 || status > 599)) return undefined;
    const reason = status === 429 ? 'throttled' : 'server-error';
    return { kind: status === 429 || status === 503 ? 'busy' : 'unclear', reason, detail: `HTTP ${status}` };
  }
  const { reason, detail } = answer;
  if (answer.byProxy) return { kind: 'proxy', reason: 'proxy-failed', detail };
  switch (reason) {
    case 'private-address':
      return undefined;
    case 'bad-certificate':
      return { kind: 'lasting', reason, detail };
    case 'no-such-host':
      return { kind: hostHasAnswered ? 'down' : 'lasting', reason, detail };
    case 'dns-error':
    case 'connection-failed':
      return { kind: 'down', reason, detail };
    default:
      return { kind: 'unclear', reason, detail };
  }
}
