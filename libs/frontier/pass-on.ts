// What a command does after it has changed one partition, so that its effect is whole when it returns. If it is cut off
// before, the next round of sweeps does the same.
import { follow } from './following.ts';
import { carryLetters } from './letters.ts';
import type { Partitions } from './partitions.ts';
import type { Scripts } from './scripts.ts';

/** The next sweep, whoever makes it, is a whole round. */
export async function hurryRound({ home, others }: Partitions): Promise<void> {
  if (others.length > 0) await home.ask((redis) => redis.hdel(home.keys.crawl, 'nextRoundAt'));
}

/** After a change at home. */
export async function bringInLine(partitions: Partitions): Promise<void> {
  await Promise.all(partitions.others.map((scripts) => follow(partitions, scripts)));
  await hurryRound(partitions);
}

/** After URLs were queued in these partitions. */
export async function passOn(partitions: Partitions, changed: readonly Scripts[]): Promise<void> {
  if (partitions.others.length === 0) return;
  await Promise.all(changed.map((scripts) => carryLetters(partitions, scripts)));
  await bringInLine(partitions);
}
