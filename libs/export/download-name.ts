import { isUtf8 } from 'node:buffer';
import { parse } from 'content-disposition';
import { percentDecoded } from '../scope/index.ts';
import { safeName } from './names.ts';

/** A plain `filename` should be Latin-1, but servers also send UTF-8, raw or percent-encoded, and browsers read both. */
function decodePlain(filename: string): string {
  const bytes = Buffer.from(filename, 'latin1');
  return percentDecoded(isUtf8(bytes) ? bytes.toString() : filename);
}

/** The name that Content-Disposition gives a response, without its folders. It is not yet safe as a file's name. */
export function downloadName(headers: ReadonlyMap<string, readonly string[]>): string | undefined {
  const header = headers.get('content-disposition')?.[0];
  if (!header) return undefined;
  // Some servers leave out the type, so one is put before whatever came.
  const typed = `attachment; ${header}`;
  const plain = parse(typed, { extended: false }).parameters.filename;
  const best = parse(typed).parameters.filename;
  const name = (best && best === plain ? decodePlain(best) : best)?.split(/[/\\]/).at(-1)?.trim();
  return name && safeName(name) ? name : undefined;
}
