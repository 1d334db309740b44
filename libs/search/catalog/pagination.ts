import { UsageError } from '../../base/index.ts';

export interface Pagination {
  readonly limit?: number;
  readonly offset?: number;
}

export function checkedCount(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new UsageError(`The ${name} must be a whole number, 0 or more, not ${value}.`);
}

/** The values for `LIMIT ? OFFSET ?`. */
export const limitAndOffset = (
  { limit, offset = 0 }: Pagination,
  defaultLimit = 50,
): [limit: number, offset: number] => [checkedCount('limit', limit ?? defaultLimit), checkedCount('offset', offset)];
