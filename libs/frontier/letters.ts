// A script cannot reach another partition. What must happen there exactly once, it leaves as a letter in its outbox.
import { hostOf } from '../model/index.ts';
import { groupBy, type Partitions } from './partitions.ts';
import type { Scripts } from './scripts.ts';

interface Numbered {
  readonly number: string;
  readonly letter: { readonly host?: string; readonly seed?: string };
}

function readLetter(line: string): Numbered {
  const space = line.indexOf(' ');
  return { number: line.slice(0, space), letter: JSON.parse(line.slice(space + 1)) };
}

function addresseeOf(partitions: Partitions, { letter: { host, seed } }: Numbered): Scripts {
  if (host !== undefined) return partitions.ofHost(host);
  return seed === undefined ? partitions.home : partitions.ofHost(hostOf(seed));
}

/** Empties a partition's outbox, and then those in which its letters have caused others. Any process may do it. */
export async function carryLetters(partitions: Partitions, first: Scripts): Promise<void> {
  const senders = new Set([first]);
  for (const sender of senders) {
    senders.delete(sender);
    for (let arrived: string | undefined; ; ) {
      const { letters: lines = [] } = await sender.runConfirmed<{ letters?: string[] }>('outbox', { arrived });
      if (lines.length === 0) break;
      const letters = lines.map(readLetter);
      const deliveries = [...groupBy(letters, (letter) => addresseeOf(partitions, letter))].map(async ([to, own]) => {
        const reply = await to.runConfirmed<{ hasPosted: boolean }>('letters', {
          from: sender.partition,
          letters: own,
        });
        if (reply.hasPosted) senders.add(to);
      });
      await Promise.all(deliveries);
      arrived = letters.at(-1)?.number;
    }
  }
}
