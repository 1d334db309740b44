// The index is synchronous and a log can be long, so both are read in child processes.
import { type ChildProcess, fork } from 'node:child_process';
import type { CrawlFolder } from '../../../libs/storage/index.ts';
import { HttpError } from '../http-error.ts';
import { lowerPriority } from '../priority.ts';
import type { Questions } from './questions.ts';

const IDLE_MS = 120_000;

/** These read a whole crawl, so they get a process of low priority, and no search waits behind them. */
const SLOW: readonly (keyof Questions)[] = [
  'rank',
  'brokenLinks',
  'brokenLinkSources',
  'graph',
  'past',
  'skips',
  'damage',
];

export interface ReaderRequest {
  readonly id: number;
  readonly path: string;
  readonly verb: keyof Questions;
  readonly query: unknown;
}

export interface ReaderReply {
  readonly id: number;
  readonly value?: unknown;
  readonly error?: { readonly message: string; readonly status: HttpError['status'] | undefined };
}

/** A child that starts at the first question, and ends when none has come for a while. */
class ReaderProcess {
  private readonly waiting = new Map<number, (answer: ReaderReply) => void>();
  private readonly idle = setTimeout(() => (this.waiting.size > 0 ? this.idle.refresh() : this.close()), IDLE_MS);
  private child: ChildProcess | undefined;
  private asked = 0;
  private readonly isLowPriority: boolean;

  constructor({ isLowPriority }: { isLowPriority: boolean }) {
    this.isLowPriority = isLowPriority;
  }

  async ask(question: Omit<ReaderRequest, 'id'>): Promise<unknown> {
    const id = this.asked++;
    this.idle.refresh();
    this.child ??= this.spawn();
    this.child.send({ id, ...question }, () => {});
    const { value, error } = await new Promise<ReaderReply>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (error) throw error.status ? new HttpError(error.status, error.message) : new Error(error.message);
    return value;
  }

  close(): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
    const error = { status: 503, message: 'The process that reads the crawl has ended. Try again.' } as const;
    for (const [id, answer] of this.waiting) answer({ id, error });
  }

  private spawn(): ChildProcess {
    const child = fork(new URL('child.js', import.meta.url), { execArgv: [], stdio: ['ignore', 'ignore', 2, 'ipc'] });
    if (this.isLowPriority) lowerPriority(child.pid);
    const onEnd = (): unknown => this.child === child && this.close();
    child.on('message', (answer: ReaderReply) => this.waiting.get(answer.id)?.(answer));
    return child.on('exit', onEnd).on('error', onEnd);
  }
}

export class Reader {
  private readonly quick = new ReaderProcess({ isLowPriority: false });
  private readonly slow = new ReaderProcess({ isLowPriority: true });

  ask<Verb extends keyof Questions>(
    { path }: CrawlFolder,
    verb: Verb,
    query: Parameters<Questions[Verb]>[1],
  ): Promise<Awaited<ReturnType<Questions[Verb]>>> {
    const lane = SLOW.includes(verb) ? this.slow : this.quick;
    return lane.ask({ path, verb, query }) as Promise<Awaited<ReturnType<Questions[Verb]>>>;
  }

  close(): void {
    this.quick.close();
    this.slow.close();
  }
}
