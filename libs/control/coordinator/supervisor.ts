import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Logger } from 'pino';
import { sleep, UserError } from '../../base/index.ts';
import type { BrowserSettings } from '../../config/index.ts';
import type { Progress } from '../serve.ts';

const RESPAWN_MS = 200;
/** So many children in a row that exit before they are set up, or die with no URL committed, end the crawl. */
const MAX_FAILED_STARTS = 3;
const MAX_FRUITLESS_LIVES = 15;

/**
 * Under a limit of 2 GB, V8 lets the heap grow to twice what is alive, and above it to four times. That is 130 MB of a
 * worker with a thousand turns. The initial size spares a small heap the many collections that this would cost.
 */
const WORKER_HEAP_FLAGS = ['--max-old-space-size=2000', '--initial-old-space-size=80'];

/** Flags of this process that its children get too. They come last, and so win. */
const INHERITED_FLAG = /^--((cpu|heap)-prof|enable-source-maps|max-[\w-]+=\d+)$/;

export type Role = 'worker' | 'renderer' | 'indexer';

/** What a child process is told. It goes over IPC, so that a password shows in no process list. */
export interface Assignment extends Partial<BrowserSettings> {
  readonly redis: string;
  readonly data: string;
  readonly name: string | undefined;
  /** Workers stay after the crawl's end, until they are told to stop. */
  readonly outlastsCrawl: boolean;
  readonly concurrency: number;
  readonly threads: number;
  readonly opensearch?: string | undefined;
  readonly logLevel: string;
}

/** How far a child has come. It reports each stage once. */
export type Stage = 'loaded' | Progress;

export type ToChild = { readonly assignment: Assignment } | { readonly stop: true };
export type FromChild = { readonly reached: Stage } | { readonly error: string };

interface ChildExit {
  readonly pid: number | undefined;
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  readonly stages: ReadonlySet<Stage>;
}

function keepsEnding(role: Role, how: string, stages: ReadonlySet<Stage>): string {
  const isSettingUp = role === 'worker' && !stages.has('set-up');
  const when = isSettingUp ? "as it loads the crawl's plug-ins, rules and credentials" : 'before it gets anything done';
  return `The ${role} process keeps ending (${how}) ${when}. Mend the cause, and run the same command again.`;
}

/** Child processes that are replaced when they die. Each ends by itself when this process does. */
export class Supervisor {
  /** Rejects when a child cannot work for a reason that the user must mend. */
  readonly failed: Promise<never>;
  onDeath: (pid: number) => void = () => {};
  private readonly log: Logger;
  private readonly children = new Set<ChildProcess>();
  /** One for each `spawn`, which settles when its last child has left. */
  private readonly roles: Promise<void>[] = [];
  private readonly assigned: Promise<Assignment>;
  private resolveAssigned: (assignment: Assignment) => void = () => {};
  private rejectFailed: (error: Error) => void = () => {};
  private isStopping = false;

  constructor(log: Logger) {
    this.log = log;
    this.assigned = new Promise((resolve) => {
      this.resolveAssigned = resolve;
    });
    this.failed = new Promise((_, reject) => {
      this.rejectFailed = reject;
    });
    this.failed.catch(() => {});
  }

  /** Starts a child, which loads its code while it waits for the assignment. Resolves when its work is done. */
  spawn(role: Role): Promise<void> {
    const done = this.keepRunning(role);
    this.roles.push(done);
    return done;
  }

  assign(assignment: Assignment): void {
    this.resolveAssigned(assignment);
  }

  /** Resolves once every child has committed its work and left. */
  async stop(): Promise<void> {
    this.isStopping = true;
    for (const child of this.children) child.send({ stop: true } satisfies ToChild, () => {});
    await Promise.all(this.roles);
  }

  async kill(): Promise<void> {
    this.isStopping = true;
    for (const child of this.children) child.kill('SIGKILL');
    await Promise.all(this.roles);
  }

  private async keepRunning(role: Role): Promise<void> {
    let failedStarts = 0;
    let fruitlessLives = 0;
    while (!this.isStopping) {
      const { pid, code, signal, stages } = await this.runChild(role);
      const isDone = code === 0 && (role === 'indexer' || !(await this.assigned).outlastsCrawl);
      if (!isDone && pid) this.onDeath(pid);
      if (isDone || this.isStopping) return;
      const how = signal ?? `exit code ${code}`;
      if (stages.has(role === 'worker' ? 'set-up' : 'loaded')) failedStarts = 0;
      else if (!signal) failedStarts++;
      fruitlessLives = stages.has('committed') ? 0 : fruitlessLives + 1;
      if (failedStarts >= MAX_FAILED_STARTS && !stages.has('loaded')) {
        return this.giveUp(`The ${role} process cannot start. See its errors above, or install Weft again.`);
      }
      if (failedStarts >= MAX_FAILED_STARTS || fruitlessLives >= MAX_FRUITLESS_LIVES) {
        return this.giveUp(keepsEnding(role, how, stages));
      }
      this.log.warn(`The ${role} ${pid} ended (${how}). Another takes its place.`);
      await sleep(RESPAWN_MS);
    }
  }

  private async runChild(role: Role): Promise<ChildExit> {
    const child = this.fork(role);
    const stages = new Set<Stage>();
    child.on('message', (message: FromChild) => 'reached' in message && stages.add(message.reached));
    const [code, signal] = await once(child, 'close').catch(() => [1, null]);
    this.children.delete(child);
    return { pid: child.pid, code, signal, stages };
  }

  private giveUp(why: string): void {
    this.isStopping = true;
    this.rejectFailed(new UserError(why));
  }

  private fork(role: Role): ChildProcess {
    const inherited = process.execArgv.filter((flag) => INHERITED_FLAG.test(flag));
    // Its own process group keeps a terminal's Ctrl-C from reaching it twice.
    const child = fork(new URL('../../../apps/cli/child.js', import.meta.url), [role], {
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      execArgv: [...(role === 'indexer' ? [] : WORKER_HEAP_FLAGS), ...inherited],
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
