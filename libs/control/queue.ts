// What waits, grouped by shape. Its time and memory are bounded, as a long queue is sampled.
import { values } from '../config/index.ts';
import { type SampledEntry, Waiting } from '../frontier/index.ts';
import { type Band, hostOf } from '../model/index.ts';
import { compilePattern, patternOfShape, shapeOf } from '../scope/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import type { CrawlHandle } from './crawl.ts';

const MAX_HOSTS = 200;
const MAX_SAMPLE = 20_000;
const MAX_RETRIES_SAMPLE = 5000;
const EXAMPLES = 3;

export interface QueueShape {
  readonly host: string;
  readonly shape: string;
  readonly band: Band;
  readonly count: number;
  readonly examples: readonly string[];
  /** An --exclude for it, if one can be made. */
  readonly pattern: string | null;
}

/** What `weft queue --json` prints. */
export interface QueueSummary {
  /** In the whole crawl. */
  readonly queued: number;
  readonly isEstimate: boolean;
  /** The largest first. */
  readonly shapes: readonly QueueShape[];
  /** The URLs of the shapes that are not listed. */
  readonly inOtherShapes: number;
  /** The URLs of the hosts that were not looked at. */
  readonly onOtherHosts: number;
}

export interface QueueQuestion {
  readonly host?: string | undefined;
  /** Only URLs that match this pattern. */
  readonly match?: string | undefined;
  /** How many shapes to list; 0 for all. */
  readonly top: number;
}

type Group = Pick<QueueShape, 'host' | 'shape' | 'band'> & { readonly urls: string[]; weight: number };

function groupsOf(sample: readonly SampledEntry[]): Group[] {
  const groups = new Map<string, Group>();
  for (const { entry, weight } of sample) {
    const { url, band = 'normal' } = entry;
    const kind = { host: hostOf(url), shape: shapeOf(url), band };
    const name = Object.values(kind).join(' ');
    const group = groups.get(name) ?? { ...kind, urls: [], weight: 0 };
    groups.set(name, group);
    group.urls.push(url);
    group.weight += weight;
  }
  return [...groups.values()].sort((a, b) => b.weight - a.weight);
}

function describe({ urls, weight, ...kind }: Group): QueueShape {
  const places = Array.from({ length: EXAMPLES }, (_, at) => Math.floor((at * (urls.length - 1)) / (EXAMPLES - 1)));
  const examples = [...new Set(places.flatMap((place) => urls[place] ?? []))];
  return { ...kind, count: Math.round(weight), examples, pattern: patternOfShape(kind.shape, examples) ?? null };
}

const sumOf = (numbers: readonly number[]): number => Math.round(numbers.reduce((sum, each) => sum + each, 0));

export async function summariseQueue(
  { inspection, partitions }: CrawlHandle,
  { host, match, top }: QueueQuestion,
  folder?: CrawlFolder,
): Promise<QueueSummary> {
  const matches = match === undefined ? undefined : compilePattern(match);
  const { counts, hosts: hostsWaiting } = await inspection.snapshot();
  const hosts = host ? [await inspection.host(values.parseHost(host))] : await inspection.hosts(MAX_HOSTS);
  const names = new Set(hosts.map((each) => each.host));
  const onTheseHosts = sumOf(hosts.map(({ queued }) => queued));
  const share = Math.min(1, MAX_SAMPLE / onTheseHosts);
  const ofQueues = await Promise.all(
    [...names].map((name) => new Waiting(partitions.ofHost(name), folder).sample(name, share)),
  );
  const most = Math.ceil(MAX_RETRIES_SAMPLE / partitions.all.length);
  const ofRetries = await partitions.map((scripts) => new Waiting(scripts).sampleRetries(most));
  const retries = ofRetries.flat().filter(({ entry }) => names.has(hostOf(entry.url)));
  const sample = [...ofQueues.flat(), ...retries];
  const groups = groupsOf(matches ? sample.filter(({ entry }) => matches(entry.url)) : sample);
  const listed = top || groups.length;
  const queued = counts.queued ?? 0;
  return {
    queued,
    isEstimate: sample.some(({ weight }) => weight > 1),
    shapes: groups.slice(0, listed).map(describe),
    inOtherShapes: sumOf(groups.slice(listed).map(({ weight }) => weight)),
    onOtherHosts: host || hostsWaiting > MAX_HOSTS || counts.backlog ? Math.max(0, queued - onTheseHosts) : 0,
  };
}
