import { isUtf8 } from 'node:buffer';
import { isHttp, resolveLink } from '../../model/index.ts';
import { productToken } from './agent.ts';
import { robotsLines } from './lines.ts';
import { normaliseEscapes, unescapeQuery } from './spelling.ts';

/** What a robots.txt asks of us. It is stored as JSON, so its shape is a stored format. */
export interface Robots {
  /** Our group's patterns, after `-` for Disallow or `+` for Allow. The first that matches decides. */
  readonly rules: readonly string[];
  /** 0 when none is asked for. */
  readonly crawlDelayMs: number;
  readonly sitemaps: readonly string[];
}

interface Group {
  readonly rules: Set<string>;
  crawlDelayMs: number;
}

const DAY_MS = 86_400_000;

/** Reads the robots.txt at `url` for the first of `agents` that it names, or else for `*`. Never throws. */
export function parseRobots(body: Buffer, url: string, agents: readonly string[]): Robots {
  const names = [...agents, '*'];
  const groups = new Map<string, Group>();
  const sitemaps = new Set<string>();
  // Only a rule ends a list of agents (RFC 9309, 2.2.4), but a Crawl-delay is meant for those right above it.
  const takingRules = new Set<Group>();
  const takingDelay = new Set<Group>();
  let previous = '';
  for (const { field, value } of robotsLines(body)) {
    if (field === 'sitemap') {
      const sitemap = value && resolveLink(textOf(value), url);
      if (sitemap && isHttp(sitemap)) sitemaps.add(sitemap);
    } else if (field === 'user-agent') {
      if (previous === 'rule') takingRules.clear();
      if (previous !== 'agent') takingDelay.clear();
      previous = 'agent';
      for (const name of namesIn(value).filter((one) => names.includes(one))) {
        const group = groups.get(name) ?? { rules: new Set(), crawlDelayMs: 0 };
        groups.set(name, group);
        takingRules.add(group);
        takingDelay.add(group);
      }
    } else if (field === 'crawl-delay') {
      if (previous === 'agent') previous = 'delay';
      for (const group of takingDelay) group.crawlDelayMs = Math.max(group.crawlDelayMs, delayMsOf(value));
    } else if (field === 'allow' || field === 'disallow') {
      previous = 'rule';
      for (const { rules } of takingRules) {
        for (const pattern of patternsOf(value, url)) rules.add((field === 'allow' ? '+' : '-') + pattern);
      }
    }
  }
  const ours = names.map((name) => groups.get(name)).find(Boolean);
  return { rules: inOrder([...(ours?.rules ?? [])]), crawlDelayMs: ours?.crawlDelayMs ?? 0, sitemaps: [...sitemaps] };
}

const namesIn = (value: string): string[] =>
  /^\*(\s|$)/.test(value) ? ['*'] : value.split(',').map((product) => productToken(product.trim()));

function textOf(octets: string): string {
  const bytes = Buffer.from(octets, 'latin1');
  return isUtf8(bytes) ? bytes.toString() : octets;
}

function delayMsOf(value: string): number {
  const seconds = Number.parseFloat(value.replace(',', '.'));
  return seconds > 0 ? Math.min(Math.round(seconds * 1000), DAY_MS) : 0;
}

/** A rule that is not UTF-8 stands both for its bytes and for its Latin-1 letters as a browser would send them. */
function patternsOf(value: string, url: string): string[] {
  const path = pathIn(value, url);
  if (!path) return [];
  return [path, Buffer.from(textOf(path)).toString('latin1')].map((octets) =>
    unescapeQuery(normaliseEscapes(octets)).replace(/\$(?!$)/g, '%24'),
  );
}

/** A rule should start with `/`. Sites also leave that out, or write a whole URL of their own. */
function pathIn(value: string, url: string): string | undefined {
  if (/^([/*]|$)/.test(value)) return value;
  const [, host, path] = /^https?:\/\/([^/]*)(.*)$/is.exec(value) ?? [];
  if (host === undefined) return `/${value}`;
  return host.toLowerCase() === url.split('/')[2] ? path : undefined;
}

/** Longest first, and Allow before an equal Disallow. An Allow that no Disallow follows decides nothing. */
function inOrder(rules: string[]): string[] {
  rules.sort((a, b) => b.length - a.length || Number(b.startsWith('+')) - Number(a.startsWith('+')));
  return rules.slice(0, rules.findLastIndex((rule) => rule.startsWith('-')) + 1);
}
