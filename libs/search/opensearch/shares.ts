// Deals the page logs out among indexers. A claim only saves work: indexing a stretch twice changes nothing.
import { FETCHED_KINDS, type LineFilter, type LogBatch, type LogSpan, type LogView } from '../../storage/index.ts';
import type { Claim, ProgressTable, ReadProgress } from './progress.ts';

/** A share is about a second's work, and all that an indexer's death can waste. */
const SHARE: LineFilter = { kinds: FETCHED_KINDS, batchLines: 200, batchBodyBytes: 8_000_000 };

/** One indexer's shares of the logs in one view. */
export class Shares {
  private readonly view: LogView;
  private readonly progress: ProgressTable;
  private readonly owner: string;
  private readonly others: ReadonlySet<string>;

  /** `others` are the indexers whose claims hold. */
  constructor(view: LogView, progress: ProgressTable, owner: string, others: ReadonlySet<string>) {
    this.view = view;
    this.progress = progress;
    this.owner = owner;
    this.others = others;
  }

  /** Claims each batch as it is asked for. It starts at a random span, so that indexers seldom reach for the same. */
  async *take(spans: readonly LogSpan[]): AsyncGenerator<LogBatch> {
    const first = Math.floor(Math.random() * spans.length);
    for (const span of [...spans.slice(first), ...spans.slice(0, first)]) {
      if (this.view.isOutdated) return;
      yield* this.takeAbandoned(span);
      yield* this.takeUnclaimed(span);
    }
  }

  /** Ends the claim on a batch that is indexed. Lines that were held back are left for anyone's later pass. */
  async finish({ file, start, end, resumeAt }: LogBatch): Promise<void> {
    const rest: Claim[] = resumeAt < end ? [{ start: resumeAt, end, owner: null }] : [];
    for (let before = this.progress.of(file); ; before = await this.progress.reload(file)) {
      const claims = before.claims.flatMap((claim) => (claim.start === start && claim.end === end ? rest : claim));
      if (!before.read || (await this.progress.replace(before, { handedOut: before.handedOut, claims }))) return;
    }
  }

  private async *takeAbandoned({ file, end }: LogSpan): AsyncGenerator<LogBatch> {
    // Of lines that are newer than the view, it cannot tell whether they were committed.
    const isFree = (claim: Claim): boolean => claim.end <= end && !this.others.has(claim.owner ?? '');
    for (const { start, owner } of this.progress.of(file).claims.filter(isFree)) {
      const before = await this.progress.reload(file);
      const claim = before.claims.find((each) => each.start === start && each.owner === owner);
      const batch = claim && (await this.readWhole({ file, start, end: claim.end }));
      if (!batch || (batch.lines.length === 0 && batch.resumeAt === start)) continue;
      const claims = before.claims.map((each) => (each === claim ? { ...claim, owner: this.owner } : each));
      if (await this.progress.replace(before, { handedOut: before.handedOut, claims })) yield batch;
    }
  }

  private async *takeUnclaimed(span: LogSpan): AsyncGenerator<LogBatch> {
    const { file, end } = span;
    while (this.progress.of(file).handedOut < end) {
      const before = this.progress.of(file);
      const batch = await this.readFirst({ file, start: Math.max(span.start, before.handedOut), end });
      if (!batch) return;
      if (await this.claim(before, batch)) yield batch;
      else await this.progress.reload(file);
    }
  }

  private claim(before: ReadProgress, { start, end }: LogBatch): Promise<boolean> {
    return this.progress.replace(before, {
      handedOut: end,
      claims: [...before.claims, { start, end, owner: this.owner }],
    });
  }

  /** Undefined once a compaction has replaced the view's logs. The next view has what is left. */
  private async readFirst(span: LogSpan): Promise<LogBatch | undefined> {
    for await (const batch of this.view.read(SHARE, [span])) return this.view.isOutdated ? undefined : batch;
    return undefined;
  }

  private async readWhole(span: LogSpan): Promise<LogBatch | undefined> {
    const batches: LogBatch[] = [];
    for await (const batch of this.view.read(SHARE, [span])) {
      if (this.view.isOutdated) return undefined;
      batches.push(batch);
      if (batch.end === span.end) return { ...batch, start: span.start, lines: batches.flatMap(({ lines }) => lines) };
    }
    return undefined;
  }
}
