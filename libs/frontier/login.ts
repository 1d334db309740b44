import type { Partitions } from './partitions.ts';

export type LoginAnswer<Session> =
  | { readonly verdict: 'newer'; readonly number: number; readonly session: Session }
  /** Another lease is logging in, or the last try met trouble. */
  | { readonly verdict: 'wait'; readonly ms: number }
  /** There is no newer session. With `claimed`, the asker must make it. */
  | { readonly verdict: 'same' | 'claimed' };

export interface LoginTrouble {
  /** One line for the user, should this stop the crawl. */
  readonly trouble: string;
  /** The crawl stops when so many logins in a row have failed. */
  readonly tries: number;
  /** Before the second try. It doubles with each further one. */
  readonly waitMs: number;
}

/** The cluster's one session. */
export class LoginStore<Session> {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  /** Asks for a session whose number is above `stale`. */
  async ask(token: string, stale: number, claim: boolean): Promise<LoginAnswer<Session>> {
    const { partitions } = this;
    // Home does not see whether a lease of another partition is still out.
    if (claim && partitions.others.length > 0 && !(await partitions.isOut(token))) return { verdict: 'wait', ms: 0 };
    const reply = await partitions.runOnClaim<LoginAnswer<string>>(partitions.home, 'login', { token, stale, claim });
    return reply.verdict === 'newer' ? { ...reply, session: JSON.parse(reply.session) } : reply;
  }

  async keep(token: string, number: number, session: Session): Promise<void> {
    await this.partitions.home.run('login', { token, number, session: JSON.stringify(session) });
  }

  async fail(token: string, { trouble, ...rest }: LoginTrouble): Promise<void> {
    // By way of bytes, since Redis's JSON parser refuses half a character.
    await this.partitions.home.run('login', { token, trouble: Buffer.from(trouble).toString(), ...rest });
  }
}
