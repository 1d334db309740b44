// Starts and steers crawls. On a shared Redis its workers run them; any other runs here, as `weft crawl` would run it.

import { messageOf, onAbort, UserError } from '../../libs/base/index.ts';
import type { CrawlOptions } from '../../libs/config/index.ts';
import { type Cleanups, cleanUp, coordinate, startCrawl } from '../../libs/control/coordinator/index.ts';
import { addSeeds, type CrawlHandle, removeEverywhere, requireFolder, steerCrawl } from '../../libs/control/index.ts';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import type { Crawls } from './crawls.ts';
import { type FieldProblem, HttpError } from './http-error.ts';
import { mayOpenPrivateHost } from './option-allow-list.ts';
import type { ConsoleSetup } from './setup.ts';

export class Runs {
  private readonly setup: ConsoleSetup;
  private readonly crawls: Crawls;
  private readonly running = new Map<string, Promise<void>>();
  private readonly lastChanges = new Map<string, Promise<unknown>>();
  private readonly gently = new AbortController();
  private readonly now = new AbortController();

  constructor(setup: ConsoleSetup, crawls: Crawls) {
    this.setup = setup;
    this.crawls = crawls;
  }

  /** A name that is taken is refused: joining that crawl would hand a request whatever it was started with. */
  async problemWithName(name: string): Promise<FieldProblem | undefined> {
    // The folder is asked too, as its file system may ignore case.
    if (!(await this.crawls.findFolder(name)) && !(await this.crawls.names()).includes(name)) return undefined;
    return { field: 'name', message: `There is already a crawl named ${name}. Give another name, or delete that one.` };
  }

  start(name: string, given: CrawlOptions): Promise<void> {
    return this.oneAtATime(name, async () => {
      const taken = await this.problemWithName(name);
      if (taken) throw new HttpError(409, taken.message, [taken]);
      await (this.setup.machine.redis ? this.seed(given) : this.runHere(name, given));
    });
  }

  resume(name: string): Promise<void> {
    return this.steer(name, async (crawl, folder) => {
      await addSeeds(crawl, folder);
      await crawl.steering.change({ state: 'running', from: ['paused', 'stopped'] });
    });
  }

  /** Makes a change. If that sets a crawl going that nothing runs, it is run here. */
  steer<T>(name: string, change: (crawl: CrawlHandle, folder: CrawlFolder) => Promise<T>): Promise<T> {
    return this.oneAtATime(name, async () => {
      await this.crawls.mustExist(name);
      const { result, isIdle, snapshot } = await steerCrawl(this.setup.machine, name, async (located) => ({
        result: await change(located.crawl, requireFolder(located)),
        snapshot: await located.crawl.inspection.snapshot(),
        isIdle: located.isIdle,
      }));
      if (!isIdle || snapshot.state !== 'running') return result;
      await this.running.get(name);
      // From Redis, since the folder does not keep secrets.
      await this.runHere(name, { ...snapshot.options, name });
      return result;
    });
  }

  remove(name: string): Promise<void> {
    return this.oneAtATime(name, async () => {
      await this.crawls.mustExist(name);
      await removeEverywhere(this.setup.machine, name, false, this.setup.log);
      this.crawls.runFaults.delete(name);
    });
  }

  /** Stops the crawls that run here, so that they can be resumed. */
  async close(now: AbortSignal): Promise<void> {
    this.gently.abort();
    onAbort(now, () => this.now.abort());
    await Promise.all(this.running.values());
  }

  /** One change to a crawl at a time, so that two requests cannot both start it. */
  private oneAtATime<T>(name: string, work: () => Promise<T>): Promise<T> {
    const result = (this.lastChanges.get(name) ?? Promise.resolve()).then(work);
    const forget = (): void => {
      if (this.lastChanges.get(name) === settled) this.lastChanges.delete(name);
    };
    const settled: Promise<void> = result.then(forget, forget);
    this.lastChanges.set(name, settled);
    return result;
  }

  private async seed(given: CrawlOptions): Promise<void> {
    const { machine, log } = this.setup;
    const cleanups: Cleanups = [];
    try {
      const request = {
        ...machine,
        given,
        variables: process.env,
        log,
        isExclusive: false,
        opens: mayOpenPrivateHost(this.setup),
      };
      await (await startCrawl(request, cleanups)).seed(this.gently.signal);
    } finally {
      await cleanUp(cleanups);
    }
  }

  /** Resolves once the crawl runs. */
  private runHere(name: string, given: CrawlOptions): Promise<void> {
    const { machine, log } = this.setup;
    return new Promise((onStart, onFailure) => {
      const run = async (): Promise<void> => {
        const ending = await coordinate({
          data: machine.data,
          redis: undefined,
          store: machine.store,
          opensearch: machine.opensearch,
          given,
          variables: process.env,
          log,
          local: machine,
          opens: mayOpenPrivateHost(this.setup),
          // Signals of its own, so that a run's listeners end with it.
          stop: { gently: AbortSignal.any([this.gently.signal]), now: AbortSignal.any([this.now.signal]) },
          listener: { onStart: () => onStart() },
        });
        log.info(`${name} is ${ending?.state ?? 'stopped'}.`);
      };
      this.crawls.runFaults.delete(name);
      log.info(`Running ${name}.`);
      const ended = run().then(onStart, (error: unknown) => {
        log.error({ crawl: name }, messageOf(error));
        if (error instanceof UserError) this.crawls.runFaults.set(name, error.message);
        onFailure(error);
      });
      this.running.set(
        name,
        ended.finally(() => this.running.delete(name)),
      );
    });
  }
}
