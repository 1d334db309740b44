import { randomUUID } from 'node:crypto';
import { sleep } from '../../base/index.ts';
import type { QueueEntry } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { NORMAL_BAND } from '../entry.ts';
import type { WakeUp } from '../lease.ts';
import type { Scripts } from '../scripts.ts';
import { Backlog } from './backlog.ts';
import { SpillError, SpillFiles } from './files.ts';
import { isRun, parseRun } from './run.ts';

/** How soon to look again: after work, at the latest, and while another process writes. */
const LOOK_MS = { idle: 1000, active: 100, busy: 20 } as const;
/** A trouble is reported for this long after it was last met. */
const TROUBLE_MS = 10_000;
/** Longer than a Redis that syncs each second can forget. */
const SYNCED_MS = 2500;

/** Gives the rule that puts an entry in its band, by the options of the moment. */
export type BandOf = () => (entry: QueueEntry) => QueueEntry['band'];

/** The reply of the script `spill`. */
interface Step {
  readonly more: boolean;
  /** Another process is writing a file. */
  readonly isBusy?: true;
  readonly write?: string;
  /** All of the backlog is in runs, as was asked. */
  readonly isFlushed?: boolean;
  readonly spent?: readonly string[];
  /** The run at the head of the backlog, and how many hosts may come in. */
  readonly backlog?: { readonly run: string; readonly places: number };
}

interface Outcome {
  readonly hasWorked: boolean;
  readonly isBusy: boolean;
}

/** Moves what waits in one keyspace between Redis and files. It holds nothing that another process could not take over. */
export class Spill {
  private readonly id = randomUUID();
  private readonly scripts: Scripts;
  private readonly files: SpillFiles;
  private latestTrouble: { readonly message: string; readonly at: number } | undefined;

  constructor(scripts: Scripts, folder: CrawlFolder | undefined) {
    this.scripts = scripts;
    this.files = new SpillFiles(scripts, folder);
  }

  /** Which file `run` or `load` cannot get at, as a sentence. */
  get trouble(): string | undefined {
    const { message, at = 0 } = this.latestTrouble ?? {};
    return performance.now() - at < TROUBLE_MS ? message : undefined;
  }

  /** A worker's part, until the signal fires: spills, lets hosts in from the backlog, and removes spent files. */
  async run(bandOf: BandOf, signal: AbortSignal, idleMs = async (usualMs: number) => usualMs): Promise<void> {
    let waitMs: number = LOOK_MS.idle;
    while (!signal.aborted) {
      const outcome = await this.tend(bandOf, signal).catch((error: unknown) => this.noteTrouble(error));
      waitMs = outcome?.hasWorked ? LOOK_MS.active : Math.min(2 * waitMs, LOOK_MS.idle);
      await sleep(waitMs < LOOK_MS.idle ? waitMs : await idleMs(waitMs), signal);
    }
  }

  /** Does what there is to do now. */
  tend(bandOf: BandOf, signal?: AbortSignal): Promise<Outcome> {
    return this.steps({ opensBacklog: true }, signal, async ({ backlog, spent = [] }) => {
      const noteTrouble = (error: unknown): undefined => this.noteTrouble(error);
      await this.files.remove(spent).catch(noteTrouble);
      return (
        backlog && new Backlog(this.files).admit(parseRun(backlog.run), backlog.places, bandOf()).catch(noteTrouble)
      );
    });
  }

  /** Returns once the frontier is within its allowance. Whoever adds URLs faster than workers do calls it in between. */
  async relieve(signal?: AbortSignal): Promise<void> {
    await this.finish({}, signal);
  }

  /** Returns once all that is in the backlog now is in runs. */
  async flushBacklog(): Promise<void> {
    await this.finish({ flushesBacklog: true });
  }

  /** Brings back the head of a lane, for a lease that found it spilled. False if its file cannot be read just now. */
  async load({ host, lane }: Pick<WakeUp, 'host' | 'lane'>): Promise<boolean> {
    const { keys } = this.scripts;
    const [line, band, headBytes] = await this.scripts.ask((redis) =>
      Promise.all([
        redis.lindex((lane ? keys.renderQueue : keys.queue) + host, 0),
        redis.hget(keys.host + host, lane ? `band:${lane}` : 'band'),
        redis.hget(keys.spill, 'headBytes'),
      ]),
    );
    if (!line || !isRun(line)) return true;
    const run = parseRun(line);
    const lines = await this.files.read(run).catch((error: unknown) => this.noteTrouble(error));
    if (!lines) return false;
    const head = lines.filter(({ start }) => start <= run.offset + Number(headBytes));
    const place = { host, lane, band: Number(band ?? NORMAL_BAND) };
    const operation = { operation: 'load', lines: head.map(({ text }) => text) } as const;
    await this.files.shorten(place, run, lines.slice(head.length), operation);
    return true;
  }

  /** For a finished crawl: removes every file that no run needs, also those that a restarted Redis has forgotten. */
  async tidy(): Promise<void> {
    const { keys } = this.scripts;
    const isUsed = await this.scripts.ask((redis) => redis.exists(keys.spillFiles, keys.spent));
    if (!isUsed) return;
    // A file is counted in Redis before it is written, so the listing comes first.
    const stored = await this.files.list();
    const [needed, spent] = await this.scripts.ask((redis) =>
      Promise.all([redis.hkeys(keys.spillFiles), redis.zrange(keys.spent, 0, '-1')]),
    );
    const unneeded = new Set([...stored, ...spent]);
    for (const file of needed) unneeded.delete(file);
    if (unneeded.size > 0) await sleep(SYNCED_MS);
    await this.files.remove([...unneeded]).catch((error: unknown) => this.noteTrouble(error));
  }

  /** Waits for other writers. A file that cannot be written is waited for too, if there is a log to say so in. */
  private async finish(args: object, signal?: AbortSignal): Promise<void> {
    while (!signal?.aborted) {
      const outcome = await this.steps(args, signal).catch((error: unknown) => {
        if (!this.scripts.onTrouble) throw error;
        return this.noteTrouble(error);
      });
      if (outcome && !outcome.isBusy) return;
      await sleep(outcome ? LOOK_MS.busy : LOOK_MS.idle, signal);
    }
  }

  /** Runs the script until it has no more to do. `follow` sees each reply, and says whether it has made for more. */
  private async steps(
    args: object,
    signal?: AbortSignal,
    follow?: (step: Step) => Promise<boolean | undefined>,
  ): Promise<Outcome> {
    let written: string | undefined;
    let asked = args;
    for (let hasWorked = false; ; hasWorked = true) {
      const step: Step = await this.scripts.run('spill', { ...asked, process: this.id, written });
      const hasFollowed = await follow?.(step);
      // A crawl that runs keeps adding to the backlog, so a flush would never end.
      if (step.isFlushed) asked = {};
      written = step.write;
      if (written) await this.files.write(written);
      if (signal?.aborted || !(written || step.more || hasFollowed)) return { hasWorked, isBusy: Boolean(step.isBusy) };
    }
  }

  private noteTrouble(error: unknown): undefined {
    if (!(error instanceof SpillError)) throw error;
    this.latestTrouble = { message: error.message, at: performance.now() };
    this.scripts.onTrouble?.(error.message);
  }
}
