// `--unique`: one page of each group of copies, chosen among those that the other filters let through.
import { hashKey, KeyTable } from '../base/tables/index.ts';
import { canonicalRank, isSuccess, type PageRecord } from '../model/index.ts';
import type { ExportOptions } from './job.ts';

/** Below every rank, so that no page follows the one that was kept. */
const TAKEN = -(2n ** 62n);

interface Place {
  readonly group: bigint;
  readonly rank: bigint;
}

function placeByContent(record: PageRecord): Place | undefined {
  const digest = record.contentDigest ?? record.digest;
  return digest ? { group: hashKey(digest), rank: BigInt(canonicalRank(record)) } : undefined;
}

/** Is shown all the candidates, and then asked about each. */
export class UniquePages {
  private readonly bestRanks = new KeyTable();
  private readonly placeAmongCopies: ExportOptions['placeAmongCopies'];

  constructor({ placeAmongCopies }: ExportOptions) {
    this.placeAmongCopies = placeAmongCopies;
  }

  consider(record: PageRecord): void {
    const [place] = this.placesOf(record);
    if (place && this.isBest(place)) this.bestRanks.set(place.group, place.rank);
  }

  /** True for the first of a group's best pages. */
  take(record: PageRecord): boolean {
    const places = this.placesOf(record);
    const [place] = places;
    if (place && !this.isBest(place)) return false;
    if (places.some(({ group }) => this.bestRanks.get(group) === TAKEN)) return false;
    for (const { group } of places) this.bestRanks.set(group, TAKEN);
    return true;
  }

  private isBest({ group, rank }: Place): boolean {
    return rank <= (this.bestRanks.get(group) ?? rank);
  }

  /** The index's group comes first. Equal content counts too, since the index may lag behind the crawl. */
  private placesOf(record: PageRecord): Place[] {
    if (!isSuccess(record)) return [];
    const indexed = this.placeAmongCopies?.(record.url);
    const byIndex = indexed && { group: hashKey(String(indexed.group)), rank: BigInt(indexed.rank) };
    return [byIndex, placeByContent(record)].filter((place) => place !== undefined);
  }
}
