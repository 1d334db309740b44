import { pino } from 'pino';
import type { z } from 'zod';
import { onAbort, UsageError } from '../../libs/base/index.ts';
import {
  type CRAWL_OPTIONS,
  checkCrawlFile,
  type FieldType,
  givenOptions,
  MACHINE_OPTIONS,
  parseOptions,
  type RequestTemplate,
  readCrawlFile,
} from '../../libs/config/index.ts';
import { type RuleReport, StoredRules } from '../../libs/extensions/rules/index.ts';
import type { ChangeKind, PageRecord } from '../../libs/model/index.ts';
import type { TrapVerdict } from '../../libs/scope/traps/index.ts';
import { useAwsVariables } from '../../libs/storage/index.ts';
import { LivePages } from './live-pages.ts';

type OneOrMore<T> = T | readonly T[];

type Flags<Table> = {
  readonly [Key in keyof Table]?: Table[Key] extends { repeatable: true }
    ? OneOrMore<string>
    : Table[Key] extends { type: infer Type }
      ? z.input<Type>
      : never;
};

interface FieldOptions {
  readonly [name: string]:
    | string
    | {
        select?: string;
        path?: string;
        attr?: string;
        html?: boolean;
        absolute?: boolean;
        pattern?: string;
        type?: FieldType;
        locale?: string;
        all?: boolean;
        fields?: FieldOptions;
      };
}

type LinkOptions = string | { select: string } | { path: string };

type MachineKey =
  | 'data'
  | 'redis'
  | 'partitions'
  | 'opensearch'
  | 'workers'
  | 'concurrency'
  | 'browser'
  | 'tabs'
  | 'grace'
  | 'logLevel';

/** The keys of a crawl file, and the options of the machine. */
export interface CrawlOptions extends Flags<typeof CRAWL_OPTIONS>, Flags<Pick<typeof MACHINE_OPTIONS, MachineKey>> {
  readonly login?: {
    url: string;
    form?: string;
    fields?: Record<string, string | boolean>;
    /** In a browser, in place of `form` and `fields`. */
    steps?: readonly (
      | { go: string }
      | { fill: Record<string, string | boolean> }
      | { press: string }
      | { wait: string }
    )[];
    success: string;
    logout?: OneOrMore<string>;
  };
  readonly locale?: string;
  readonly rules?: readonly {
    match: OneOrMore<string>;
    locale?: string;
    fields?: FieldOptions;
    next?: OneOrMore<LinkOptions | { header: 'Link' } | RequestTemplate>;
    follow?: OneOrMore<LinkOptions>;
    enqueue?: OneOrMore<string | RequestTemplate>;
    edges?: OneOrMore<{ from: string; to: string }>;
  }[];
  /** Starts over. What the crawl had stored is kept aside. */
  readonly fresh?: boolean;
  /** Stops the crawl gently, so that it can be resumed. */
  readonly signal?: AbortSignal;
}

export interface CrawlSummary {
  readonly name: string;
  readonly folder: string;
  readonly state: 'finished' | 'stopped';
  readonly fetched: number;
  readonly failed: number;
  readonly skipped: number;
  readonly queued: number;
  /** Set if each seed that answered did so with a bot check, 401 or 403. */
  readonly turnedAway?: true;
  /** Once it has finished: the first 100 links that were left alone, as they could change something. */
  readonly actions: readonly Pick<PageRecord, 'url' | 'via' | 'anchor' | 'detail'>[];
  /** The URL shapes that were skipped as traps, with the evidence. `notTrap` overrules them. */
  readonly traps: readonly TrapVerdict[];
  /** With `recrawl`: the revisits and the changes of all its runs. */
  readonly recrawl?: { readonly visits: number; readonly changes: Readonly<Record<ChangeKind, number>> };
  /** What the rules failed to find or to read, once a crawl that has some is finished. */
  readonly rules?: RuleReport;
}

/** Its pages, those of earlier runs first. Leaving the loop stops the crawl. */
export interface Crawl extends AsyncIterable<PageRecord> {
  /** Settles when every process has ended. It rejects if the crawl could not run, or was stopped before it began. */
  readonly done: Promise<CrawlSummary>;
}

async function run(
  options: CrawlOptions,
  gently: AbortSignal,
  onLive: (live: LivePages) => void,
): Promise<CrawlSummary> {
  const {
    data,
    redis,
    partitions,
    opensearch,
    workers,
    concurrency,
    browser,
    tabs,
    grace,
    logLevel = 'warn',
    fresh,
    signal: _,
    config,
    ...own
  } = options;
  const machine = parseOptions(
    MACHINE_OPTIONS,
    givenOptions(
      MACHINE_OPTIONS,
      { data, redis, partitions, opensearch, workers, concurrency, browser, tabs, grace, logLevel },
      {},
    ),
  );
  useAwsVariables(process.env);
  const checked = await checkCrawlFile(JSON.stringify(own), process.env);
  if (checked.problems.length > 0) throw new UsageError(checked.problems.map(({ message }) => `${message}.`).join(' '));
  const given = { ...(config ? await readCrawlFile(String(config), process.env) : {}), ...checked.options };
  const { coordinate } = await import('../../libs/control/coordinator/index.ts');
  const now = new AbortController();
  onAbort(gently, () => setTimeout(() => now.abort(), machine.grace).unref());
  let live: LivePages | undefined;
  const ending = await coordinate({
    ...machine,
    given,
    variables: process.env,
    fresh: fresh ? 'keep' : undefined,
    local: machine,
    log: pino({ level: machine.logLevel }, process.stderr),
    stop: { gently, now: now.signal },
    listener: {
      onStart(started) {
        live = new LivePages(started);
        onLive(live);
      },
      onEnd: async () => live?.end(),
    },
  });
  if (!ending) throw gently.reason;
  const rules = ending.state === 'finished' ? await (await StoredRules.of(ending.started.folder)).report() : undefined;
  const { name, path } = ending.started.folder;
  const { fetched = 0, failed = 0, skipped = 0, queued = 0, recrawl } = ending.status ?? {};
  return {
    name,
    folder: path,
    state: ending.state === 'finished' ? 'finished' : 'stopped',
    fetched,
    failed,
    skipped,
    queued,
    actions: ending.actions ?? [],
    traps: ending.status?.traps ?? [],
    ...(ending.status?.turnedAway && { turnedAway: true }),
    ...(recrawl && { recrawl: { visits: recrawl.visits, changes: recrawl.changes } }),
    ...(rules && { rules }),
  };
}

/** Starts a crawl as `weft crawl` does, or resumes the one of that name. A slow reader does not hold it up. */
export function crawl(options: CrawlOptions): Crawl {
  const stop = new AbortController();
  const unhook = options.signal && onAbort(options.signal, () => stop.abort(options.signal?.reason));
  let onLive: (live: LivePages) => void = () => {};
  const started = new Promise<LivePages>((resolve) => {
    onLive = resolve;
  });
  let hasEnded = false;
  const done = run(options, stop.signal, onLive).finally(() => {
    unhook?.();
    hasEnded = true;
  });
  return {
    done,
    async *[Symbol.asyncIterator]() {
      try {
        const live = await Promise.race([started, done.then(() => started)]);
        const rules = await StoredRules.of(live.folder);
        yield* rules.current(live.pages());
      } finally {
        if (!hasEnded) stop.abort();
        await done;
      }
    },
  };
}
