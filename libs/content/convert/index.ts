// Turns PDF, Word and Markdown files into HTML, so that the code that reads pages gives their text, Markdown and links.
import type { Conversion, ConversionLimits, ConversionTask } from './conversion.ts';
import { Converter } from './converter.ts';

export type { ConvertedDocument, DocumentFormat } from './conversion.ts';

const LIMITS: ConversionLimits = { ms: 60_000, bytes: 1_000_000_000 };

/** A child process runs compiled code, so there is none when the source is run as it is. */
const converter = import.meta.url.endsWith('.js') ? new Converter(LIMITS) : undefined;

export async function convertDocument(task: ConversionTask): Promise<Conversion> {
  return converter ? converter.convert(task) : (await import('./convert.ts')).convertHere(task);
}
