import { setTimeout } from 'node:timers/promises';
import { messageOf, UserError } from '../base/index.ts';
import { assemble, type ScriptName } from './assemble.ts';
import { type Keys, keysOf, prefixOf } from './keys.ts';
import type { RedisClient } from './redis/index.ts';

/** A crawl's name, and the random id that tells it from an earlier crawl of that name. */
export interface CrawlRef {
  readonly name: string;
  readonly id: string;
  /** One, unless it is given. */
  readonly partitionCount?: number | undefined;
}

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
};

/** What a passing refusal means, or undefined for any other error. */
const troubleOf = (error: unknown): string | undefined => PASSING_REFUSALS[/^[A-Z]+/.exec(messageOf(error))?.[0] ?? ''];

type Command = (key: string, id: string, args: string) => Promise<string>;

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
  constructor(redis: RedisClient, crawl: CrawlRef, partition = 0, onTrouble?: (trouble: string) => void) {
    this.redis = redis;
    this.crawl = crawl;
    this.partition = partition;
    this.prefix = prefixOf(crawl.name, partition);
    this.keys = keysOf(this.prefix);
    this.onTrouble = onTrouble;
  }

  run<Reply>(script: ScriptName, args: object, signal?: AbortSignal): Promise<Reply> {
    return this.runAt(this.prefix, script, args, signal);
  }

  /** Runs a script on a key, or on the keys with a prefix, that may lie outside the crawl. */
  async runAt<Reply>(key: string, script: ScriptName, args: object, signal?: AbortSignal): Promise<Reply> {
    const name = `weft:${script}`;
    if (!(name in this.redis)) this.redis.defineCommand(name, { numberOfKeys: 1, lua: assemble(script) });
    const command: Command = Reflect.get(this.redis, name);
    const json = JSON.stringify(args);
    const reply = JSON.parse(await this.ask((redis) => command.call(redis, key, this.crawl.id, json), signal));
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
  async microseconds(): Promise<number> {
    const [seconds, micros] = (await this.redis.eval("return redis.call('TIME')", 1, this.keys.crawl)) as string[];
    return Number(seconds) * 1e6 + Number(micros);
  }

  /** The same clock in milliseconds, as the partition's keys have it. */
  async now(): Promise<number> {
    return Math.floor((await this.microseconds()) / 1000);
  }

  /** A job is only a wake-up, so an error of BullMQ costs time and never a URL. An outage is reported elsewhere. */
  readonly reportQueueError = (error: unknown): void => {
    if (this.redis.status !== 'ready') return;
    const cause = messageOf(error).split('\n', 1)[0];
    this.onTrouble?.(troubleOf(error) ?? `The job queue met an error, which costs time but no URL: ${cause}`);
  };
}
