import { parseSince } from '../../libs/config/index.ts';
import {
  ChangeReader,
  type ChangeReport,
  type PageHistory,
  reportWithoutDiff,
} from '../../libs/control/changes/index.ts';
import { type CrawlFolder, throwIfDamaged } from '../../libs/storage/index.ts';
import { type Moment, writtenMoment } from './moment.ts';

export interface ChangesOptions {
  /** A change's cursor, to get those after it, or a time. */
  readonly since?: Moment | undefined;
  /** Waits for more, until the loop is left or the signal fires. */
  readonly follow?: boolean;
  /** False saves reading the pages. */
  readonly diff?: boolean;
  readonly signal?: AbortSignal;
}

export async function* readChanges(folder: CrawlFolder, options: ChangesOptions = {}): AsyncGenerator<ChangeReport> {
  const { follow, signal, diff = true } = options;
  const since = options.since === undefined ? undefined : parseSince(writtenMoment(options.since));
  const reader = await ChangeReader.of(folder);
  try {
    for await (const change of reader.changes({ since, follow, signal })) {
      yield diff ? await reader.report(change) : reportWithoutDiff(change);
    }
  } finally {
    reader.close();
  }
  throwIfDamaged(folder);
}

export async function readHistory(folder: CrawlFolder, url: string): Promise<PageHistory> {
  const reader = await ChangeReader.of(folder);
  try {
    await reader.catchUp();
    return await reader.history(url);
  } finally {
    reader.close();
  }
}
