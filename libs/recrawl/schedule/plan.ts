// How often each page is visited. `auto` follows Kolobov et al., "Staying up to date with online content changes" (2019).
import type { ChangeHistory } from '../../model/index.ts';
import { meanGapOf } from '../history/index.ts';

const DAY_MS = 86_400_000;
/** Rates within a fifth of each other share a class, so that a plan costs the same for any number of URLs. */
const CLASSES_PER_DOUBLING = 4;
/** A sitemap or feed speaks for many pages, so its being stale counts this many times. */
const LISTING_WEIGHT = 10;
/** The search for the price halves this range of its logarithm. */
const LOG_PRICE_RANGE = 60;
const SEARCH_STEPS = 24;

/** The options that say how often. Times are in milliseconds. */
export interface RecrawlPolicy {
  readonly recrawl: 'auto' | number;
  /** Never above a fixed interval. */
  readonly recrawlMin: number;
  readonly recrawlMax: number;
  readonly recrawlBudget: { readonly requests: number; readonly ms: number } | null;
}

/** How many URLs each rate class has. */
export type RateClasses = ReadonlyMap<number, number>;

export interface Plan extends RecrawlPolicy {
  readonly urls: number;
  /** How long a round of all URLs would take within the budget. */
  readonly roundMs: number;
  /** What a request costs in stale time. It is the one number that spends the budget. */
  readonly price: number;
  /** What the intervals come to. */
  readonly requestsPerMs: number;
}

type Terms = RecrawlPolicy & Pick<Plan, 'price'>;

const between = (least: number, value: number, most: number): number => Math.min(Math.max(least, value), most);

/** Even for a page, and odd for a listing. */
export function rateClassOf(history: ChangeHistory | undefined, isListing: boolean, { roundMs }: Plan): number {
  const step = Math.round(Math.log2(meanGapOf(history, roundMs)) * CLASSES_PER_DOUBLING);
  return 2 * Math.max(0, step) + Number(isListing);
}

export function intervalOf(rateClass: number, terms: Terms): number {
  const { recrawl, recrawlMin, recrawlMax, price } = terms;
  const weight = rateClass % 2 === 1 ? LISTING_WEIGHT : 1;
  if (recrawl !== 'auto') return Math.max(recrawlMin, recrawl / weight);
  const changeRate = 2 ** (-Math.floor(rateClass / 2) / CLASSES_PER_DOUBLING);
  const visitRate = (Math.sqrt(changeRate ** 2 + (4 * changeRate * weight) / price) - changeRate) / 2;
  return between(recrawlMin, 1 / visitRate, recrawlMax);
}

function requestsPerMsOf(classes: RateClasses, terms: Terms): number {
  let sum = 0;
  for (const [rateClass, urls] of classes) sum += urls / intervalOf(rateClass, terms);
  return sum;
}

/** A higher price never makes more requests. */
function priceThatSpends(budgetPerMs: number, classes: RateClasses, policy: RecrawlPolicy): number {
  let low = -LOG_PRICE_RANGE;
  let high = LOG_PRICE_RANGE;
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const middle = (low + high) / 2;
    if (requestsPerMsOf(classes, { ...policy, price: 2 ** middle }) > budgetPerMs) low = middle;
    else high = middle;
  }
  return 2 ** high;
}

export function planOf(classes: RateClasses, policy: RecrawlPolicy): Plan {
  const { recrawl, recrawlMin, recrawlMax, recrawlBudget } = policy;
  const urls = [...classes.values()].reduce((sum, count) => sum + count, 0);
  const budgetPerMs = recrawlBudget ? recrawlBudget.requests / recrawlBudget.ms : Math.max(1, urls) / DAY_MS;
  const isAuto = recrawl === 'auto';
  const roundMs = isAuto ? between(recrawlMin, urls / budgetPerMs, recrawlMax) : recrawl;
  const price = isAuto ? priceThatSpends(budgetPerMs, classes, policy) : 1;
  return { ...policy, urls, roundMs, price, requestsPerMs: requestsPerMsOf(classes, { ...policy, price }) };
}

/** Whether due times that were worked out under one plan are too far off under another: by about a tenth. */
export function hasDrifted(earlier: Pick<Plan, 'price' | 'roundMs'>, plan: Plan): boolean {
  const doublingsApart = (one: number, other: number): number => Math.abs(Math.log2(one / other));
  return doublingsApart(earlier.price, plan.price) > 0.25 || doublingsApart(earlier.roundMs, plan.roundMs) > 0.25;
}
