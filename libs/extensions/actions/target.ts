import { pathOf } from '../../model/index.ts';
import { percentDecoded } from '../../scope/index.ts';

export interface Parameter {
  readonly name: string;
  readonly value: string;
}

/** A URL's path and query, taken apart and decoded. */
export interface RequestTarget {
  readonly segments: readonly string[];
  readonly parameters: readonly Parameter[];
}

function parameterOf(pair: string): Parameter {
  const [name = '', ...value] = pair.split('=');
  return { name: percentDecoded(name), value: percentDecoded(value.join('=')) };
}

export const segmentsOf = (path: string): string[] => path.split('/').filter(Boolean);

/** Some servers also part parameters with `;`, in the path too. */
export function targetOf(url: string): RequestTarget {
  const [path = '', ...pairs] = pathOf(url).split(/[?&;]/);
  return { segments: segmentsOf(path).map(percentDecoded), parameters: pairs.filter(Boolean).map(parameterOf) };
}
