import { basename } from 'node:path';
import { StringTable } from '../../base/tables/index.ts';
import type { WarcPointer } from '../../model/index.ts';
import { readExchange, readRecord } from '../archive/index.ts';
import { placeName } from '../archive/moves.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { warcinfoRecord } from '../warc/index.ts';
import type { Draft, Drafts } from './drafts.ts';

const PACK_BYTES = 256_000_000;

/** Copies WARC records, each once and with its bytes unchanged, into new files of a crawl. */
export class Packer {
  /** For each new file, the bytes that lines point to. */
  readonly packs: Record<string, number> = {};
  private readonly folder: CrawlFolder;
  private readonly drafts: Drafts;
  private readonly software: string;
  private readonly copies = new StringTable<WarcPointer>();
  /** By whether it is compressed. */
  private readonly open = new Map<boolean, Draft>();

  constructor(folder: CrawlFolder, drafts: Drafts, software: string) {
    this.folder = folder;
    this.drafts = drafts;
    this.software = software;
  }

  /** Where the record of `source` has been copied to, if it has. */
  copyOf(source: CrawlFolder, pointer: WarcPointer): WarcPointer | undefined {
    return this.copies.get(`${source.id} ${placeName(pointer)}`);
  }

  /** An `isExchange` record comes with its request. */
  async copy(source: CrawlFolder, pointer: WarcPointer, isExchange: boolean): Promise<WarcPointer> {
    const isPacked = pointer.file.endsWith('.gz');
    const pack = await this.packFor(isPacked);
    const exchange = isExchange ? await readExchange(source, pointer, isPacked) : undefined;
    if (exchange) await pack.append(exchange.request);
    const offset = pack.size;
    for await (const chunk of exchange?.response ?? readRecord(source, pointer, isPacked)) await pack.append(chunk);
    const copy = { file: pack.file, offset, length: pack.size - offset };
    this.packs[pack.file] = (this.packs[pack.file] ?? 0) + copy.length;
    this.copies.set(`${source.id} ${placeName(pointer)}`, copy);
    return copy;
  }

  async finish(): Promise<void> {
    for (const pack of this.open.values()) await pack.finish();
    this.copies.close();
  }

  private async packFor(isPacked: boolean): Promise<Draft> {
    const open = this.open.get(isPacked);
    if (open && open.size < PACK_BYTES) return open;
    await open?.finish();
    const number = String(Object.keys(this.packs).length + 1).padStart(5, '0');
    const pack = this.drafts.create(`warc/compacted-${this.drafts.stamp}-${number}.warc${isPacked ? '.gz' : ''}`);
    const info = { software: this.software, isPartOf: this.folder.name };
    await pack.append(warcinfoRecord(basename(pack.file), info, isPacked));
    this.open.set(isPacked, pack);
    return pack;
  }
}
