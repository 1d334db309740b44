import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Conversion, ConversionLimits, ConversionTask } from './conversion.ts';

const IDLE_MS = 10_000;

type Reply = { readonly conversion: Conversion } | { readonly error: unknown };

/** Converts one document at a time in a child process, which starts on demand and keeps no program alive when idle. */
export class Converter {
  private readonly limits: ConversionLimits;
  private child: ChildProcess | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(limits: ConversionLimits) {
    this.limits = limits;
  }

  convert(task: ConversionTask): Promise<Conversion> {
    // A death may be the doing of earlier documents' garbage, or of the system. A second one is this document's.
    const done = this.queue.then(
      async (): Promise<Conversion> =>
        (await this.attempt(task)) ?? (await this.attempt(task)) ?? { unreadable: 'too-large' },
    );
    this.queue = done.catch(() => {});
    return done;
  }

  /** Undefined if the process was killed. */
  private async attempt(task: ConversionTask): Promise<Conversion | undefined> {
    clearTimeout(this.idleTimer);
    const child = this.child?.connected ? this.child : this.start();
    let deadline: NodeJS.Timeout | undefined;
    try {
      return await new Promise((resolve, reject) => {
        deadline = setTimeout(() => {
          this.stop();
          resolve({ unreadable: 'too-slow' });
        }, this.limits.ms);
        child.on('message', (reply: Reply) => ('error' in reply ? reject(reply.error) : resolve(reply.conversion)));
        child.on('error', (error) => {
          this.stop();
          reject(error);
        });
        child.on('exit', (code, signal) => {
          if (child === this.child) this.stop();
          if (signal) resolve(undefined);
          else reject(new Error(`The process that reads documents ended with code ${code}.`));
        });
        // A write to a dead process fails, and its exit says why.
        child.send(task, () => {});
      });
    } finally {
      clearTimeout(deadline);
      for (const event of ['message', 'error', 'exit']) child.removeAllListeners(event);
      this.idleTimer = setTimeout(() => this.stop(), IDLE_MS).unref();
    }
  }

  private start(): ChildProcess {
    const child = fork(fileURLToPath(new URL('child.js', import.meta.url)), [String(this.limits.bytes)], {
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.unref();
    child.channel?.unref();
    this.child = child;
    return child;
  }

  private stop(): void {
    this.child?.kill('SIGKILL');
    this.child = undefined;
  }
}
