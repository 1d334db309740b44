import { formatBySignature, looksLikeNoise } from './formats.ts';
import { isZstd } from './zstd.ts';

/** By lower-case name. */
export type ResponseHeaders = ReadonlyMap<string, readonly string[]>;

const COMPRESSIONS = new Set(['gzip', 'x-gzip', 'deflate', 'x-deflate', 'br', 'zstd']);
const MAX_STACKED = 5;
const TEXT_TYPE = /^\s*text\/|html|xml|json|script/i;

function labelsOf(headers: ResponseHeaders): string[] {
  const words = headers.get('content-encoding')?.flatMap((value) => value.toLowerCase().split(/[\s,;"]+/));
  return words?.filter((word) => word !== '' && word !== 'identity') ?? [];
}

/** The codings to undo, the outermost first. */
export const compressionsOf = (headers: ResponseHeaders): string[] =>
  labelsOf(headers)
    .filter((word) => COMPRESSIONS.has(word))
    .reverse()
    .slice(0, MAX_STACKED);

export const cannotDecode = (coding: string, cause: string): string =>
  `its Content-Encoding, ${coding}, cannot be decoded: ${cause}`;

/**
 * Why a body that starts so, and of which some coding was not undone, is not what its type says. Undefined where the
 * label was merely wrong, as on plain text or an image.
 */
export function faultOfLeftover(start: Buffer, headers: ResponseHeaders): string | undefined {
  const labels = labelsOf(headers);
  const unknown = labels.find((word) => !COMPRESSIONS.has(word));
  const isText = TEXT_TYPE.test(headers.get('content-type')?.join() ?? 'text/');
  if (!isText || !(looksLikeNoise(start) || isZstd(start))) return undefined;
  if (unknown) return cannotDecode(unknown, 'Weft does not know it');
  return cannotDecode(labels.join(', '), formatBySignature(start) ? 'it is stacked too deep' : 'the bytes are damaged');
}

/** Whether the headers name a coding that is never undone. */
export const hasUnknownCoding = (headers: ResponseHeaders): boolean =>
  labelsOf(headers).length > compressionsOf(headers).length;
