// What a start can settle by reading alone.
import type { Logger } from 'pino';
import { UsageError } from '../../base/index.ts';
import { type CrawlOptions, nameFromHost, resumeOptions, settingsOf, type Variables } from '../../config/index.ts';
import { hostOf } from '../../model/index.ts';
import { listFolders } from '../../storage/index.ts';
import type { Backends } from '../locate.ts';
import { type GivenSeeds, givenSeeds, type Opens } from '../seeding/given.ts';
import { type Baseline, openBaseline } from './baseline.ts';
import { withLatestBaseline } from './latest-baseline.ts';
import { checkWebhook } from './webhook.ts';

export interface StartRequest extends Backends {
  /** The crawl options that were given, as written. */
  readonly given: CrawlOptions;
  /** Starts over. What the earlier crawl stored is kept aside or deleted. */
  readonly fresh?: 'keep' | 'delete' | undefined;
  /** This process runs the whole cluster, and so takes the folder for itself. */
  readonly isExclusive: boolean;
  /** For a new crawl on a Redis Cluster. */
  readonly partitions?: number | undefined;
  /** Set for a request to the console, whose addresses are not the operator's. */
  readonly opens?: Opens;
  /** The process's, for the webhook's secret. */
  readonly variables: Variables;
  readonly log: Logger;
}

interface ReadRequest {
  /** Its baseline has a name, where it was `latest`. */
  readonly request: StartRequest;
  readonly name: string;
  readonly seeds: GivenSeeds | undefined;
  readonly baseline: Baseline | undefined;
}

async function nameOf({ given, data }: StartRequest, seeds: GivenSeeds | undefined): Promise<string> {
  const { name } = settingsOf(given);
  if (name ?? seeds) return name ?? nameFromHost(hostOf(seeds?.first ?? ''));
  const [only, ...others] = await listFolders(data);
  if (only && others.length === 0) return only;
  throw new UsageError(
    `Give a URL to crawl, as in: weft crawl https://site.example/${only ? ', or a --name to resume' : ''}`,
  );
}

export async function readRequest(asked: StartRequest): Promise<ReadRequest> {
  await checkWebhook(asked.given, asked.variables);
  const ownSeeds = await givenSeeds(settingsOf(asked.given), asked.log, asked.opens);
  const given = await withLatestBaseline(asked, ownSeeds?.first);
  const request = { ...asked, given };
  const baseline = await openBaseline(request);
  const seeds = ownSeeds ?? (await baseline?.seeds());
  const name = baseline ? baseline.nameFor(seeds) : await nameOf(request, seeds);
  return { request, name, seeds, baseline };
}

/** Refuses a new crawl as its start would, and changes nothing. Gives the options that it would run under. */
export async function checkStart(asked: StartRequest): Promise<CrawlOptions> {
  const { request, name, seeds, baseline } = await readRequest(asked);
  for await (const _ of seeds?.rows ?? []);
  const options = resumeOptions(name, undefined, { ...baseline?.options, ...request.given });
  await checkWebhook(options, request.variables);
  return options;
}
