import { randomBytes } from 'node:crypto';
import { messageOf, UserError } from '../../base/index.ts';

/** The highest format that this Weft reads. A crawl has it once its logs are compacted. */
export const FOLDER_FORMAT = 2;
/** A new crawl has the first format, so that earlier releases can read it. */
const FIRST_FORMAT = 1;

/** The content of weft.json. */
export interface Manifest {
  readonly format: number;
  readonly id: string;
  readonly createdAt: string;
  /** `s3://BUCKET/PREFIX/NAME`, for a crawl whose files are in a store. */
  readonly store?: string | undefined;
}

export const newManifest = (): Manifest => ({
  format: FIRST_FORMAT,
  id: randomBytes(8).toString('hex'),
  createdAt: new Date().toISOString(),
});

export const manifestText = (manifest: Manifest): string => `${JSON.stringify(manifest)}\n`;

/** The same manifest, which a release that knows no compacted logs refuses. */
export const inLatestFormat = (text: string): string => manifestText({ ...JSON.parse(text), format: FOLDER_FORMAT });

export function parseManifest(text: string, folder: string, file: string): Manifest {
  let manifest: Partial<Manifest> | undefined;
  try {
    manifest = JSON.parse(text);
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  const { format, id, createdAt = '', store } = manifest ?? {};
  if (typeof format === 'number' && format > FOLDER_FORMAT) {
    throw new UserError(`${folder} has folder format ${format}, and this Weft knows ${FOLDER_FORMAT}. Upgrade Weft.`);
  }
  // The id becomes part of a path.
  if (format === undefined || !/^[\w-]+$/.test(id ?? '') || !id) throw new UserError(`${file} is not Weft's.`);
  return { format, id, createdAt, store };
}
