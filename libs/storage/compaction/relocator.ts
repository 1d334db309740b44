// Gives each surviving line the pointers that hold once the compaction has taken effect.
import type { WarcPointer } from '../../model/index.ts';
import { earlierFolder } from '../archive/index.ts';
import { moveLine, movesOf } from '../archive/moves.ts';
import { mapPointers, pointersOf } from '../archive/pointers.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { COMPACTED_DIRECTORY, type Compaction, type MoveList } from '../page-log/compacted.ts';
import type { LogLine } from '../page-log/index.ts';
import type { Draft, Drafts } from './drafts.ts';
import { Packer } from './packer.ts';

export class Relocator {
  /** How many records came from other crawls. */
  imported = 0;
  private readonly folder: CrawlFolder;
  private readonly previous: Compaction;
  private readonly packer: Packer;
  private readonly moveList: Draft;
  private readonly detaches: boolean;
  private emptied: ReadonlySet<string> = new Set();

  constructor(
    folder: CrawlFolder,
    previous: Compaction,
    drafts: Drafts,
    { software, detaches = false }: { readonly software: string; readonly detaches?: boolean },
  ) {
    this.folder = folder;
    this.previous = previous;
    this.packer = new Packer(folder, drafts, software);
    this.moveList = drafts.create(`${COMPACTED_DIRECTORY}/${drafts.stamp}-moves.txt`);
    this.detaches = detaches;
  }

  /** The records of its own crawl that a line needs, where they are now. */
  async needsOf(line: LogLine): Promise<WarcPointer[]> {
    const { original } = line;
    const needs = pointersOf(line);
    if (original?.id === this.folder.id) needs.push(await this.present(original));
    return needs;
  }

  /** From now on, records are copied out of these files. */
  empty(files: readonly string[]): void {
    this.emptied = new Set(files);
  }

  async relocate(line: LogLine): Promise<LogLine> {
    const pointers = await mapPointers(line, (pointer, isExchange) => this.moved(pointer, isExchange));
    const { original } = line;
    const { id, name: crawl } = this.folder;
    if (original?.id === id) {
      return {
        ...line,
        ...pointers,
        original: { ...original, ...(await this.moved(await this.present(original), true)) },
      };
    }
    if (!original || !this.detaches) return { ...line, ...pointers };
    const source = await earlierFolder(this.folder, original);
    let copy = this.packer.copyOf(source, original);
    if (!copy) {
      copy = await this.packer.copy(source, original, true);
      this.imported++;
    }
    return { ...line, ...pointers, original: { crawl, id, ...copy } };
  }

  /** Stores the new WARC files, and says what the manifest is to know of them. */
  async finish(): Promise<Pick<Compaction, 'packs'> & { readonly moveList: MoveList | undefined }> {
    await this.packer.finish();
    const kept = Object.entries(this.previous.packs).filter(([file]) => !this.emptied.has(file));
    const { file, size } = (await this.moveList.finish()) ?? this.moveList;
    return {
      packs: { ...Object.fromEntries(kept), ...this.packer.packs },
      moveList: this.emptied.size > 0 ? { file, size, sources: [...this.emptied] } : undefined,
    };
  }

  /** Only `original` can be out of date: a visit that was under way during the last compaction wrote it. */
  private async present(pointer: WarcPointer): Promise<WarcPointer> {
    return (await movesOf(this.folder, this.previous).follow(pointer)) ?? pointer;
  }

  private async moved(pointer: WarcPointer, isExchange: boolean): Promise<WarcPointer> {
    if (!this.emptied.has(pointer.file)) return pointer;
    const known = this.packer.copyOf(this.folder, pointer);
    if (known) return known;
    const copy = await this.packer.copy(this.folder, pointer, isExchange);
    await this.moveList.append(moveLine(pointer, copy));
    return copy;
  }
}
