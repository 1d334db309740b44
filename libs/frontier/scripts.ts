import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { messageOf, UserError } from '../base/index.ts';
import { KEY_NAMES, type Keys, keysOf, prefixOf } from './keys.ts';

/** A crawl's name, and the random id that tells it from an earlier crawl of that name. */
export interface CrawlRef {
  readonly name: string;
  readonly id: string;
}

export class CrawlGone extends UserError {
  constructor(name: string) {
    const fix = 'Restore Redis from its append-only file, or start over with --fresh';
    super(`Redis no longer holds the crawl ${name}: it came back empty, or the crawl was removed. ${fix}.`);
  }
}

type ScriptName =
  | 'add'
  | 'heartbeat'
  | 'commit'
  | 'create'
  | 'lease'
  | 'login'
  | 'retry'
  | 'robots'
  | 'seat'
  | 'seed'
  | 'slow'
  | 'steer'
  | 'sweep'
  | 'tidy';

const read = (file: string): string => readFileSync(new URL(`lua/${file}.lua`, import.meta.url), 'utf8');

/** A script is its flags, the keys that it mentions, the parts named on its `uses` line, and its body. */
function assemble(name: ScriptName): string {
  const [flags, ...body] = read(name).split('\n');
  const uses = body.find((line) => line.startsWith('-- uses: '))?.match(/\w+(?=,|\s*$)/g) ?? [];
  const code = [...['base', ...uses].map((part) => read(`parts/${part}`)), ...body].join('\n');
  const keys = Object.entries(KEY_NAMES)
    .filter(([key]) => new RegExp(`\\bkey\\.${key}\\b`).test(code))
    .map(([key, suffix]) => `${key} = KEYS[1] .. ':${suffix}'`);
  return `${flags?.trim()}\nlocal key = { ${keys.join(', ')} }\n${code}`;
}

/** Refusals that pass once someone makes room, or Redis is ready again. The script did not run. */
const passing: Readonly<Record<string, string>> = {
  OOM: 'Redis is out of memory. The crawl waits until it has more: redis-cli config set maxmemory SIZE.',
  MISCONF: 'Redis cannot write to its disk. The crawl waits until there is room there.',
  LOADING: 'Redis is loading its data. The crawl waits for it.',
  BUSY: 'Redis is busy with a script. The crawl waits for it.',
  READONLY: 'This Redis is a replica. The crawl waits for a primary.',
};

/** What a passing refusal means, or undefined for any other error. */
export const troubleOf = (error: unknown): string | undefined => passing[/^[A-Z]+/.exec(messageOf(error))?.[0] ?? ''];

type Command = (prefix: string, id: string, args: string) => Promise<string>;

/** Runs the frontier's scripts against one crawl. */
export class Scripts {
  readonly redis: Redis;
  readonly crawl: CrawlRef;
  readonly keys: Keys;
  private readonly onTrouble: ((trouble: string) => void) | undefined;

  /** With `onTrouble`, a script that Redis refuses for now is sent again until it runs. */
  constructor(redis: Redis, crawl: CrawlRef, onTrouble?: (trouble: string) => void) {
    this.redis = redis;
    this.crawl = crawl;
    this.keys = keysOf(crawl.name);
    this.onTrouble = onTrouble;
  }

  async run<Reply>(script: ScriptName, args: object, signal?: AbortSignal): Promise<Reply> {
    const name = `weft:${script}`;
    if (!(name in this.redis)) this.redis.defineCommand(name, { numberOfKeys: 1, lua: assemble(script) });
    const command: Command = Reflect.get(this.redis, name);
    const json = JSON.stringify(args);
    for (;;) {
      try {
        const reply = JSON.parse(await command.call(this.redis, prefixOf(this.crawl.name), this.crawl.id, json));
        if (reply === 'gone') throw new CrawlGone(this.crawl.name);
        return reply;
      } catch (error) {
        const trouble = troubleOf(error);
        if (!trouble) throw error;
        if (!this.onTrouble) throw new UserError(trouble);
        this.onTrouble(trouble);
        await setTimeout(500, undefined, signal && { signal });
      }
    }
  }
}
