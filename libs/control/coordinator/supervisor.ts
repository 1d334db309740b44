import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Logger } from 'pino';
import { sleep, UserError } from '../../base/index.ts';

const RESPAWN_MS = 200;
const MAX_FALSE_STARTS = 3;

export type Role = 'worker' | 'indexer';

/** What a child process is told. It goes over IPC, so that a password shows in no process list. */
export interface Assignment {
  readonly redis: string;
  readonly data: string;
  readonly name: string | undefined;
  /** Workers outlast the crawl's end, until they are told to stop. */
  readonly stay: boolean;
  readonly concurrency: number;
  readonly threads: number;
  readonly logLevel: string;
}

export type ToChild = { readonly assignment: Assignment } | { readonly stop: true };
export type FromChild = { readonly loaded: true } | { readonly error: string };

/** Child processes that are replaced when they die. Each ends by itself when this process does. */
export class Supervisor {
  /** Rejects when a child cannot work for a reason that the user must mend. */
  readonly failed: Promise<never>;
  onDeath: (pid: number) => void = () => {};
  private readonly log: Logger;
  private readonly children = new Set<ChildProcess>();
  private readonly posts: Promise<void>[] = [];
  private readonly assigned: Promise<Assignment>;
  private give: (assignment: Assignment) => void = () => {};
  private fail: (error: Error) => void = () => {};
  private stopping = false;

  constructor(log: Logger) {
    this.log = log;
    this.assigned = new Promise((resolve) => {
      this.give = resolve;
    });
    this.failed = new Promise((_, reject) => {
      this.fail = reject;
    });
    this.failed.catch(() => {});
  }

  /** Starts a child, which loads its code while it waits for the assignment. Resolves when its work is done. */
  spawn(role: Role): Promise<void> {
    const post = this.keepFilled(role);
    this.posts.push(post);
    return post;
  }

  assign(assignment: Assignment): void {
    this.give(assignment);
  }

  /** Resolves once every child has committed its work and left. */
  async stop(): Promise<void> {
    this.stopping = true;
    for (const child of this.children) child.send({ stop: true } satisfies ToChild, () => {});
    await Promise.all(this.posts);
  }

  async kill(): Promise<void> {
    this.stopping = true;
    for (const child of this.children) child.kill('SIGKILL');
    await Promise.all(this.posts);
  }

  private async keepFilled(role: Role): Promise<void> {
    for (let falseStarts = 0; !this.stopping; ) {
      const child = this.fork(role);
      child.once('message', () => {
        falseStarts = -1;
      });
      const [code, signal] = await once(child, 'close').catch(() => [1, null]);
      this.children.delete(child);
      if (code !== 0 && child.pid) this.onDeath(child.pid);
      if (this.stopping || (code === 0 && (role === 'indexer' || !(await this.assigned).stay))) return;
      if (!signal && ++falseStarts >= MAX_FALSE_STARTS) {
        return this.giveUp(`The ${role} process cannot start. See its errors above, or install Weft again.`);
      }
      this.log.warn(`The ${role} ${child.pid} ended (${signal ?? `exit code ${code}`}). Another takes its place.`);
      await sleep(RESPAWN_MS);
    }
  }

  private giveUp(why: string): void {
    this.stopping = true;
    this.fail(new UserError(why));
  }

  private fork(role: Role): ChildProcess {
    // Its own process group keeps a terminal's Ctrl-C from reaching it twice.
    const child = fork(new URL('../../../apps/cli/child.js', import.meta.url), [role], {
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      execArgv: process.execArgv.filter((flag) => /^--((cpu|heap)-prof|enable-source-maps|max-[\w-]+=\d+)$/.test(flag)),
    });
    this.children.add(child);
    child.on('message', (message: FromChild) => 'error' in message && this.giveUp(message.error));
    if (child.stderr) createInterface(child.stderr).on('line', (line) => this.relay(line, child.pid));
    void this.assigned.then((assignment) => child.send({ assignment } satisfies ToChild, () => {}));
    return child;
  }

  /** A child's log goes through this process's, so that it keeps clear of the progress line. */
  private relay(line: string, pid: number | undefined): void {
    try {
      const { level, msg, ...fields }: { level: 'info'; msg: string } = JSON.parse(line);
      this.log[level]({ ...fields, child: pid }, msg);
    } catch {
      if (line.trim()) this.log.error({ child: pid }, line);
    }
  }
}
