import { UsageError } from '../../base/index.ts';

export interface Paging {
  readonly limit?: number;
  readonly offset?: number;
}

export function counted(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw new UsageError(`The ${name} must be a whole number, 0 or more, not ${value}.`);
}

/** The values for `LIMIT ? OFFSET ?`. */
export const windowOf = ({ limit, offset = 0 }: Paging, usual = 50): [limit: number, offset: number] => [
  counted('limit', limit ?? usual),
  counted('offset', offset),
];
