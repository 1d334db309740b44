import { UserError } from '../../base/index.ts';
import type { LoginStore } from '../../frontier/index.ts';
import type { Session } from './sign-in.ts';

export type SessionStore = Pick<LoginStore<Session>, 'ask' | 'keep' | 'fail'>;

/** For a process with no cluster. A login that fails is not tried again. */
export function memorySessionStore(): SessionStore {
  let kept: { number: number; session: Session } | undefined;
  return {
    async ask(_, stale, claim) {
      if (kept && kept.number > stale) return { verdict: 'newer', ...kept };
      return { verdict: claim ? 'claimed' : 'same' };
    },
    async keep(_, number, session) {
      kept = { number, session };
    },
    fail: (_, { trouble }) => Promise.reject(new UserError(trouble)),
  };
}
