// Content-Signal lines, by which a site says what its pages may be used for: `search=yes, ai-train=no`.
import { productToken } from './agent.ts';
import { robotsLines } from './lines.ts';

/** Reads a header's value, or a line's. */
export function parseContentSignal(value: string): Record<string, boolean> {
  const pairs = value.toLowerCase().matchAll(/(?<![\w-])([a-z][\w-]*) ?= ?(yes|no)\b/g);
  return Object.fromEntries([...pairs].map(([, use, answer]) => [use, answer === 'yes']));
}

/** Gives the signals for a path. A line for one of `agents` outweighs one for all, and a longer path a shorter one. */
export function readContentSignals(body: Buffer, agents: readonly string[]): (path: string) => Record<string, boolean> {
  const lines: { isForUs: boolean; prefix: string; signal: string }[] = [];
  let group = { isForAll: true, isForUs: false };
  let isListingAgents = false;
  for (const { field, value } of robotsLines(body)) {
    if (field === 'user-agent') {
      if (!isListingAgents) group = { isForAll: false, isForUs: false };
      group.isForAll ||= value === '*';
      group.isForUs ||= agents.includes(productToken(value));
    } else if (field === 'content-signal' && (group.isForAll || group.isForUs)) {
      const [path = ''] = /^\/\S*/.exec(value) ?? [];
      lines.push({ isForUs: group.isForUs, prefix: path.replace(/\*$/, ''), signal: value.slice(path.length) });
    }
    isListingAgents = field === 'user-agent';
  }
  lines.sort((a, b) => Number(a.isForUs) - Number(b.isForUs) || a.prefix.length - b.prefix.length);
  return (path) => {
    const signals = lines.filter(({ prefix }) => path.startsWith(prefix)).map(({ signal }) => signal);
    return parseContentSignal(signals.join(','));
  };
}
