import { UsageError } from '../base/index.ts';

const DAY_SECONDS = 86_400;

/** Hours of the day, in seconds since midnight. `to` before `from` runs over midnight. */
export interface Window {
  readonly from: number;
  readonly to: number;
  readonly clock: Intl.DateTimeFormat;
}

export function parseWindow(text: string): Window {
  const time = '([01]?\\d|2[0-3]|24(?=:00)):([0-5]\\d)';
  const match = new RegExp(`^${time}\\s*[-–]\\s*${time}(?:\\s+(\\S+))?$`).exec(text.trim());
  if (!match) throw new UsageError(`"${text}" is not a window. Write it like "01:00-06:00 Asia/Shanghai"`);
  const secondsAt = (group: number): number => Number(match[group]) * 3600 + Number(match[group + 1]) * 60;
  const from = secondsAt(1) % DAY_SECONDS;
  const to = secondsAt(3);
  const timeZone = match[5];
  if (from === to) throw new UsageError(`"${text}" starts when it ends. Leave it out to crawl at all hours`);
  try {
    const parts = { hour: 'numeric', minute: 'numeric', second: 'numeric' } as const;
    return { from, to, clock: new Intl.DateTimeFormat('en-GB', { ...parts, hourCycle: 'h23', timeZone }) };
  } catch {
    throw new UsageError(`"${timeZone}" is not a time zone. Use a name like Europe/Paris or UTC`);
  }
}

/** A window with no zone gets this machine's, so that workers elsewhere cannot disagree. */
export const withZone = (text: string): string =>
  /:\d\d$/.test(text.trim()) ? `${text.trim()} ${new Intl.DateTimeFormat().resolvedOptions().timeZone}` : text;

/** 0 inside the window, or with none. */
export function opensInMs(window: Window | null, now: number): number {
  if (!window) return 0;
  const { from, to, clock } = window;
  const second = clock
    .format(now)
    .split(':')
    .reduce((sum, part) => sum * 60 + Number(part), 0);
  const isOpen = from < to ? second >= from && second < to : second >= from || second < to;
  return isOpen ? 0 : ((from - second + DAY_SECONDS) % DAY_SECONDS) * 1000;
}

/** The share of the day that lies inside the window. */
export function openShareOf(window: Window | null): number {
  if (!window) return 1;
  const seconds = window.to - window.from;
  return (seconds > 0 ? seconds : seconds + DAY_SECONDS) / DAY_SECONDS;
}
