import { hostOf, requestName, type ScheduleSummary, type TicketedUrl } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { countersOf } from './counters.ts';
import { encodeEntry } from './entry.ts';
import { Failures } from './failures.ts';
import { isBudgeted } from './links.ts';
import type { Partitions } from './partitions.ts';

function argumentsOf({ ticket, entry, failedFor }: TicketedUrl): object {
  const failure = failedFor && {
    name: requestName(entry),
    counters: countersOf(entry.kind, 'failed', failedFor),
    seed: isBudgeted(entry) ? entry.seed : undefined,
  };
  return { ticket, host: hostOf(entry.url), entry: encodeEntry(entry), failure: failure ?? undefined };
}

/** How a continuous crawl's schedule reaches the frontier. It keeps one number in each partition, whatever it is sent. */
export class Revisits {
  private readonly partitions: Partitions;
  private readonly folder: CrawlFolder;

  constructor(partitions: Partitions, folder: CrawlFolder) {
    this.partitions = partitions;
    this.folder = folder;
  }

  /** The ticket up to which every partition has taken its URLs. */
  async lastTicket(): Promise<number> {
    const tickets = await this.partitions.map((scripts) =>
      scripts.ask((redis) => redis.hget(scripts.keys.crawl, 'revisitTicket')),
    );
    return Math.min(...tickets.map(Number));
  }

  /** `urls` are all that follow the ticket `after`, in order. A host that was given up `restMs` ago gets another chance. */
  async queue(urls: readonly TicketedUrl[], after: number, restMs: number): Promise<void> {
    const upTo = urls.at(-1)?.ticket;
    if (upTo === undefined) return;
    const groups = this.partitions.group(urls, ({ entry }) => hostOf(entry.url));
    await this.partitions.map(async (scripts) => {
      const own = groups.get(scripts) ?? [];
      const failed = new Set(own.flatMap(({ entry, failedFor }) => (failedFor ? entry.url : [])));
      await new Failures(scripts, this.folder).withInRedis(failed, () =>
        scripts.run('revisit', { after, upTo, restMs, urls: own.map(argumentsOf) }),
      );
    });
  }

  async publish(summary: ScheduleSummary): Promise<void> {
    await this.partitions.home.run('schedule', { summary: JSON.stringify(summary) });
  }
}
