/** Content codings as servers apply them: the label says that a body is compressed, and its bytes say how. */

export { type Decoded, decodeIfSmall, type Verdict } from './buffer.ts';
export { DecodedStream, readDecoded } from './stream.ts';

/** What replay tools can read. Other codings are still decoded where a server sends them unasked. */
export const ACCEPT_ENCODING = 'gzip, br';
