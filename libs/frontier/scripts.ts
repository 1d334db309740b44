import { setTimeout } from 'node:timers/promises';
import { messageOf, UserError } from '../base/index.ts';
import { assemble, type ScriptName } from './assemble.ts';
import { declaredKeysOf, type Keys, keysOf } from './keys.ts';
import { isCluster, isOutage, microsecondsAt, type RedisClient } from './redis/client.ts';
import { confirmed } from './redis/confirm.ts';

/** A crawl's name, and the random id that tells it from an earlier crawl of that name. */
export interface CrawlRef {
  readonly name: string;
  readonly id: string;
  /** One, unless it is given. */
  readonly partitionCount?: number | undefined;
}

/** Which partition of a crawl, and where its keys are. */
type Place = Pick<Scripts, 'partition' | 'prefix'>;

export class CrawlGone extends UserError {
  constructor(name: string) {
    const fix = 'Restore Redis from its append-only file, or start over with --fresh';
    super(`Redis no longer holds the crawl ${name}: it came back empty, or the crawl was removed. ${fix}.`);
  }
}

/** Redis refused a call, or could not be asked. No page is to blame for it. */
export class FrontierError extends Error {}

/** Refusals that pass once someone makes room, or Redis is ready again. The script did not run. */
const PASSING_REFUSALS: Readonly<Record<string, string>> = {
  OOM: 'Redis is out of memory. The crawl spills what it can, and goes on if that makes room. If not, it waits until Redis has more: a larger plan of a managed service, or else redis-cli config set maxmemory SIZE.',
  MISCONF: 'Redis cannot write to its disk. The crawl waits until there is room there.',
  LOADING: 'Redis is loading its data. The crawl waits for it.',
  BUSY: 'Redis is busy with a script. The crawl waits for it.',
  READONLY: 'This Redis is a replica. The crawl waits for a primary.',
  NOREPLICAS: 'Redis takes no writes while it has no replica (min-replicas-to-write). The crawl waits for one.',
};

/** What a passing refusal means, or undefined for any other error. */
const troubleOf = (error: unknown): string | undefined => PASSING_REFUSALS[/^[A-Z]+/.exec(messageOf(error))?.[0] ?? ''];

const UNCONFIRMED = 'A replica of the Redis Cluster does not keep up with its primary. The crawl waits for it.';

type Command = (keyCount: number, ...keysAndArguments: string[]) => Promise<string>;

async function evaluate(redis: RedisClient, script: ScriptName, keys: readonly string[], argv: readonly string[]) {
  const name = `weft:${script}`;
  if (!(name in redis)) redis.defineCommand(name, { lua: assemble(script) });
  const command: Command = Reflect.get(redis, name);
  for (;;) {
    try {
      return await command.call(redis, keys.length, ...keys, ...argv);
    } catch (error) {
      // The client sends a script's text again once, which may be to a node that only redirects it.
      if (!messageOf(error).startsWith('NOSCRIPT')) throw error;
    }
  }
}

/** Runs the frontier's scripts against one partition of a crawl. */
export class Scripts {
  readonly redis: RedisClient;
  readonly crawl: CrawlRef;
  /** The partition's number, from 0. */
  readonly partition: number;
  readonly prefix: string;
  readonly keys: Keys;
  readonly onTrouble: ((trouble: string) => void) | undefined;

  /** With `onTrouble`, a script that Redis refuses for now is sent again until it runs. */
  constructor(
    redis: RedisClient,
    crawl: CrawlRef,
    { partition, prefix }: Place,
    onTrouble?: (trouble: string) => void,
  ) {
    this.redis = redis;
    this.crawl = crawl;
    this.partition = partition;
    this.prefix = prefix;
    this.keys = keysOf(this.prefix);
    this.onTrouble = onTrouble;
  }

  run<Reply>(script: ScriptName, args: object, signal?: AbortSignal): Promise<Reply> {
    return this.send(declaredKeysOf(this.prefix), script, args, signal);
  }

  /** Runs a script that can be repeated, and on a Cluster returns only once the replicas have all that it saw and did. */
  async runConfirmed<Reply>(script: ScriptName, args: object): Promise<Reply> {
    const { redis, prefix } = this;
    if (!isCluster(redis)) return this.run(script, args);
    const argv = [this.crawl.id, JSON.stringify({ ...args, isConfirmed: true })];
    const keys = declaredKeysOf(prefix);
    const call = (node: RedisClient): Promise<string> => evaluate(node, script, keys, argv);
    return this.read(await this.ask(() => confirmed(redis, keys, call, () => this.onTrouble?.(UNCONFIRMED))));
  }

  /** Runs a script on a partition of any crawl. */
  runIn<Reply>(prefix: string, script: ScriptName, args: object): Promise<Reply> {
    return this.send(declaredKeysOf(prefix), script, args);
  }

  /** Runs a script on one key that lies outside every crawl. */
  runAt<Reply>(key: string, script: ScriptName, args: object): Promise<Reply> {
    return this.send([key], script, args);
  }

  private async send<Reply>(keys: string[], script: ScriptName, args: object, signal?: AbortSignal): Promise<Reply> {
    const argv = [this.crawl.id, JSON.stringify(args)];
    return this.read(await this.ask((redis) => evaluate(redis, script, keys, argv), signal));
  }

  private read<Reply>(json: string): Reply {
    const reply = JSON.parse(json);
    if (reply === 'gone') throw new CrawlGone(this.crawl.name);
    return reply;
  }

  /** Makes calls that can be repeated. A refusal that passes is waited out; any other becomes a FrontierError. */
  async ask<Reply>(calls: (redis: RedisClient) => Promise<Reply>, signal?: AbortSignal): Promise<Reply> {
    for (;;) {
      try {
        return await calls(this.redis);
      } catch (error) {
        const trouble = troubleOf(error);
        if (!trouble) throw new FrontierError(`A call to Redis failed: ${messageOf(error)}`, { cause: error });
        if (!this.onTrouble) throw new UserError(trouble);
        this.onTrouble(trouble);
        await setTimeout(500, undefined, signal && { signal });
      }
    }
  }

  /** The clock of the server that has this partition, as a lease is stamped with it. */
  microseconds(): Promise<number> {
    return microsecondsAt(this.redis, this.keys.crawl);
  }

  /** The same clock in milliseconds, as the partition's keys have it. */
  async now(): Promise<number> {
    return Math.floor((await this.microseconds()) / 1000);
  }

  /** A job is only a wake-up, so an error of BullMQ costs time and never a URL. An outage is reported elsewhere. */
  readonly reportQueueError = (error: unknown): void => {
    if (isOutage(this.redis, error)) return;
    const cause = messageOf(error).split('\n', 1)[0];
    this.onTrouble?.(troubleOf(error) ?? `The job queue met an error, which costs time but no URL: ${cause}`);
  };
}
