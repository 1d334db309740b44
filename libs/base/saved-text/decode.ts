import { isUtf8 } from 'node:buffer';
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { codePageOf, utf16Of } from './encoding.ts';

/** Bytes are decoded in blocks of whole lines, so that a guess has enough to go on however the input is chunked. */
const BLOCK_BYTES = 64 * 1024;

/** The text of a file in any encoding that editors and spreadsheets save, with no BOM and `\n` for every line end. */
export const decodeSaved = (bytes: Buffer): string => tidy(decoderFor(bytes)(bytes, true));

/** The same text in pieces, in bounded memory. A piece may end within a line. */
export async function* decodeSavedStream(input: AsyncIterable<Buffer>): AsyncIterable<string> {
  let decode: Decode | undefined;
  let chunks: Buffer[] = [];
  let size = 0;
  let heldReturn = '';
  for await (const chunk of input) {
    chunks.push(chunk);
    size += chunk.length;
    if (size < BLOCK_BYTES) continue;
    const bytes = Buffer.concat(chunks);
    [chunks, size] = [[], 0];
    decode ??= decoderFor(bytes);
    for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
      const text: string = heldReturn + decode(bytes.subarray(at, at + BLOCK_BYTES), false);
      heldReturn = text.endsWith('\r') ? '\r' : '';
      yield tidy(heldReturn ? text.slice(0, -1) : text);
    }
  }
  const bytes = Buffer.concat(chunks);
  yield tidy(heldReturn + (decode ?? decoderFor(bytes))(bytes, true));
}

type Decode = (bytes: Buffer, isLast: boolean) => string;

/** Files that were joined have a BOM within them, and DOS tools end a file with Ctrl-Z. */
const tidy = (text: string): string => text.replace(/\r\n?/g, '\n').replaceAll('\ufeff', '').replaceAll('\x1a', '');

function decoderFor(head: Buffer): Decode {
  const utf16 = utf16Of(head);
  if (!utf16) return eightBitDecoder();
  const decoder = new TextDecoder(utf16);
  return (bytes, isLast) => decoder.decode(bytes, { stream: !isLast });
}

/** Judges each line by itself: a list may be ASCII for a million lines, or have been added to by another editor. */
function eightBitDecoder(): Decode {
  let rest: Buffer = Buffer.alloc(0);
  let codePage: InstanceType<typeof TextDecoder> | undefined;
  return (bytes, isLast) => {
    const all = Buffer.concat([rest, bytes]);
    const lineEnd = Math.max(all.lastIndexOf('\n'), all.lastIndexOf('\r')) + 1;
    const block = all.subarray(0, isLast || all.length - lineEnd > BLOCK_BYTES ? all.length : lineEnd);
    rest = all.subarray(block.length);
    if (isUtf8(block)) return block.toString();
    const lines = block
      .toString('latin1')
      .split(/(?<=[\r\n])|(?<=^\xef\xbb\xbf)/)
      .map((line) => Buffer.from(line, 'latin1'));
    const legacy = codePage ?? new TextDecoder(codePageOf(Buffer.concat(lines.filter((line) => !isUtf8(line)))));
    codePage = legacy;
    return lines.map((line) => (isUtf8(line) ? line.toString() : legacy.decode(line))).join('');
  };
}
