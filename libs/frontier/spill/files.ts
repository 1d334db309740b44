import { codeOf, formatCount, messageOf, UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { Scripts } from '../scripts.ts';
import { isRun, linesOf, type Place, parseRun, partOf, type Run, type SpilledLine } from './run.ts';

const DIRECTORY = 'spill';
const LIST_PAGE = 2000;

/** A file of the frontier could not be read or written. Redis has lost nothing by that. */
export class SpillError extends UserError {}

/** An operation of the script `unspill`, with its own arguments. */
type Operation = { readonly operation: 'load' | 'admit' | 'sift' | 'restore' } & Readonly<Record<string, unknown>>;

const causeOf = (error: unknown): string => codeOf(error) ?? messageOf(error).replace(/\.$/, '');

/** The files that hold what one keyspace has spilled. */
export class SpillFiles {
  readonly scripts: Scripts;
  private readonly found: CrawlFolder | undefined;

  /** Without the folder, it serves as long as it meets no run. */
  constructor(scripts: Scripts, folder: CrawlFolder | undefined) {
    this.scripts = scripts;
    this.found = folder;
  }

  private get folder(): CrawlFolder {
    if (this.found) return this.found;
    const cause = `The crawl ${this.scripts.crawl.name} has spilled URLs to its folder, which is not here`;
    throw new SpillError(`${cause}. Give --data the coordinator's data folder.`);
  }

  /** Makes a staged file durable. Another process may have done so already. */
  async write(file: string): Promise<void> {
    const content = await this.scripts.ask((redis) => redis.getBuffer(this.scripts.keys.staged + file));
    if (!content) return;
    await this.folder.put(this.pathOf(file), content).catch((error: unknown) => {
      const cause = `Cannot spill waiting URLs to ${this.describe(file)} (${causeOf(error)})`;
      throw new SpillError(`${cause}. They stay in Redis until it can be written.`);
    });
  }

  async read(run: Run): Promise<SpilledLine[]> {
    const { file, offset, bytes, size } = run;
    const key = this.scripts.keys.staged + file;
    // Redis is asked first, as it lets go of the content only once the file is there.
    const staged = await this.scripts.ask((redis) => redis.getrangeBuffer(key, offset, offset + bytes - 1));
    const lines = linesOf(run, staged.length > 0 ? staged : await this.readBytes(run));
    if (lines.length !== size || lines.at(-1)?.end !== offset + bytes) throw this.unreadable(run, 'it is damaged');
    return lines;
  }

  /** A list's lines in batches and in order, with each run's own in its place. */
  async *expand(lines: readonly string[]): AsyncGenerator<string[]> {
    let from = 0;
    for (const [at, line] of lines.entries()) {
      if (!isRun(line)) continue;
      if (at > from) yield lines.slice(from, at);
      yield (await this.read(parseRun(line))).map(({ text }) => text);
      from = at + 1;
    }
    if (from < lines.length) yield lines.slice(from);
  }

  /** The first `count` runs of a list. They lie near its head, since a cut leaves few entries before them. */
  async runsIn(key: string, count = Infinity): Promise<Run[]> {
    const runs: Run[] = [];
    for (let start = 0; runs.length < count; start += LIST_PAGE) {
      const lines = await this.scripts.ask((redis) => redis.lrange(key, start, start + LIST_PAGE - 1));
      runs.push(...lines.filter(isRun).map(parseRun));
      if (lines.length < LIST_PAGE) break;
    }
    return runs;
  }

  /** Cuts a run down to the lines `kept`, and hands the others to the operation. False if the run has changed. */
  async shorten(place: Place, run: Run, kept: readonly SpilledLine[], operation: Operation): Promise<boolean> {
    const change = { place, run: run.line, file: run.file, taken: run.size - kept.length, rest: partOf(run, kept) };
    return (await this.scripts.run<{ isDone: boolean }>('unspill', { ...operation, ...change })).isDone;
  }

  async list(): Promise<string[]> {
    const [before = '', after = ''] = this.pathOf('*').split('*');
    const paths = (await this.folder.list(DIRECTORY)).map(({ file }) => file);
    return paths.filter((path) => path.startsWith(before)).map((path) => path.slice(before.length, -after.length));
  }

  async remove(files: readonly string[]): Promise<void> {
    if (files.length === 0) return;
    await this.folder.removeFiles(files.map((file) => this.pathOf(file))).catch((error: unknown) => {
      throw new SpillError(`Cannot remove the spent file ${this.describe(files[0] ?? '')} (${causeOf(error)}).`);
    });
    await this.scripts.ask((redis) => redis.zrem(this.scripts.keys.spent, [...files]));
  }

  private readBytes(run: Run): Promise<Buffer> {
    const { folder } = this;
    const range = [this.pathOf(run.file), run.offset, run.bytes] as const;
    return (folder.s3?.range(...range) ?? folder.slice(...range)).catch((error: unknown) => {
      throw this.unreadable(run, causeOf(error));
    });
  }

  private unreadable({ file, size }: Run, cause: string): SpillError {
    const what = `Cannot read ${formatCount(size)} spilled URLs from ${this.describe(file)} (${cause})`;
    return new SpillError(`${what}. They wait until the file is back. If it is lost, start over with --fresh.`);
  }

  private pathOf(file: string): string {
    return `${DIRECTORY}/${this.scripts.partition}-${file}.tsv`;
  }

  private describe(file: string): string {
    const { folder } = this;
    return folder.s3 ? `${folder.s3.url}/${this.pathOf(file)}` : folder.pathOf(this.pathOf(file));
  }
}
