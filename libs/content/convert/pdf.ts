import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { getDocument, PDFDateString, type PDFDocumentProxy, VerbosityLevel } from 'pdfjs-dist/legacy/build/pdf.mjs';
import type { Conversion, ConversionTask, DocumentProperties } from './conversion.ts';
import { blocksOf, type PdfBlock, titleIn } from './pdf-blocks.ts';
import { htmlOfBlocks, htmlOfLinks } from './pdf-html.ts';
import { type LinkArea, linesOf } from './pdf-lines.ts';

const PDFJS_FOLDER = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));

/** What programs write for a title when the author gave none. */
const PLACEHOLDER_TITLE =
  /^untitled(?:[- ]?\d*| document)$|^Microsoft \w+ - |\.(?:docx?|pdf|dvi|tex|indd|odt|rtf)$|^about:blank$/i;

interface Annotation {
  readonly url?: string;
  /** As the file wrote it, which may be relative. */
  readonly unsafeUrl?: string;
  readonly rect: LinkArea['rect'];
}

function linkAreasIn(annotations: readonly Annotation[]): LinkArea[] {
  return annotations.flatMap(({ url, unsafeUrl, rect }) => {
    const href = url ?? unsafeUrl;
    return href ? [{ href, rect }] : [];
  });
}

async function propertiesOf(pdf: PDFDocumentProxy): Promise<DocumentProperties> {
  const { info, metadata } = await pdf.getMetadata();
  const entries = new Map<string, unknown>(Object.entries(info));
  const text = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined;
  const date = (name: string): string | undefined =>
    PDFDateString.toDateObject(text(entries.get(name)) ?? '')?.toISOString();
  const title = text(entries.get('Title')) ?? text(metadata?.get('dc:title'));
  return {
    title: title && !PLACEHOLDER_TITLE.test(title) ? title : undefined,
    description: text(entries.get('Subject')),
    author: text(entries.get('Author')),
    published: date('CreationDate'),
    modified: date('ModDate'),
    lang: text(entries.get('Language')),
  };
}

async function convertPages(pdf: PDFDocumentProxy, linksOnly: boolean): Promise<Conversion> {
  const pages: PdfBlock[][] = [];
  const links: LinkArea[][] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const areas = linkAreasIn(await page.getAnnotations());
    if (linksOnly && pages.length > 0 && areas.length === 0) continue;
    const blocks = blocksOf(linesOf(await page.getTextContent(), areas), number);
    if (blocks.length > 0) pages.push(blocks);
    links.push(areas);
    page.cleanup();
  }
  const [firstPage] = pages;
  if (!firstPage) return { unreadable: 'scanned' };
  const properties = await propertiesOf(pdf);
  const blocks = pages.flat();
  return {
    ...properties,
    title: properties.title ?? titleIn(firstPage),
    html: htmlOfBlocks(blocks) + htmlOfLinks(links.flat()),
  };
}

export async function convertPdf({ bytes, linksOnly = false }: ConversionTask): Promise<Conversion> {
  const loading = getDocument({
    // PDF.js takes over the array that it is given.
    data: new Uint8Array(bytes),
    // Chinese, Japanese and Korean fonts often name a standard character map, and embed none.
    cMapUrl: `${PDFJS_FOLDER}/cmaps/`,
    standardFontDataUrl: `${PDFJS_FOLDER}/standard_fonts/`,
    isEvalSupported: false,
    verbosity: VerbosityLevel.ERRORS,
  });
  try {
    return await convertPages(await loading.promise, linksOnly);
  } catch (error) {
    if (error instanceof Error && error.name === 'PasswordException') return { unreadable: 'encrypted' };
    throw error;
  } finally {
    await loading.destroy();
  }
}
