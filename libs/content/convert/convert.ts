import type { Conversion, ConversionTask, DocumentFormat } from './conversion.ts';

const converters: Record<DocumentFormat, () => Promise<(task: ConversionTask) => Promise<Conversion>>> = {
  pdf: async () => (await import('./pdf.ts')).convertPdf,
  docx: async () => (await import('./docx.ts')).convertDocx,
  markdown: async () => (await import('./markdown.ts')).convertMarkdown,
};

/** Converts on this thread, with no limit. It rejects only if a package cannot be loaded, which is no file's fault. */
export async function convertHere(task: ConversionTask): Promise<Conversion> {
  const convert = await converters[task.format]();
  return convert(task).catch(() => ({ unreadable: 'damaged' }));
}
