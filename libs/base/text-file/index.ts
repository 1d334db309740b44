// A user's file is UTF-8, or UTF-16 if its BOM says so. Other bytes become U+FFFD, and each reader refuses those
// only where it uses the text: an accent in a comment or in a spreadsheet's other columns does no harm.
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { UsageError } from '../errors.ts';

const LONGEST_BOM = 3;

export const NOT_UTF8 = 'this is not UTF-8 text. Save the file as UTF-8';

/** A NUL counts too: UTF-16 with no BOM is valid UTF-8, with a NUL beside each letter. */
export const isUndecodable = (text: string): boolean => text.includes('\ufffd') || text.includes('\0');

export const notUtf8Error = (file: string, line: number): UsageError =>
  new UsageError(`${file}, line ${line}: ${NOT_UTF8}.`);

const withNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** The text, with `\n` for every line end. A file with a NUL is refused, as none of it can be trusted. */
export function decodeTextFile(bytes: Uint8Array, file: string): string {
  const text = withNewlines(legacyHookDecode(bytes));
  const nul = text.indexOf('\0');
  if (nul !== -1) throw notUtf8Error(file, text.slice(0, nul).split('\n').length);
  return text;
}

/** The text in pieces, with `\n` for every line end. A piece may end within a line. */
export async function* decodeTextStream(input: AsyncIterable<Buffer>): AsyncIterable<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let bytes = Buffer.alloc(0);
  // A CR waits for the next piece, which may start with its LF.
  let heldReturn = '';
  for await (const chunk of input) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length < LONGEST_BOM) continue;
    decoder ??= decoderFor(bytes);
    const text: string = heldReturn + decoder.decode(bytes, { stream: true });
    bytes = Buffer.alloc(0);
    heldReturn = text.endsWith('\r') ? '\r' : '';
    yield withNewlines(heldReturn ? text.slice(0, -1) : text);
  }
  yield withNewlines(heldReturn + (decoder ?? decoderFor(bytes)).decode(bytes));
}

const decoderFor = (head: Buffer): InstanceType<typeof TextDecoder> => new TextDecoder(getBOMEncoding(head) ?? 'utf-8');
