import { DomUtils, parseDocument } from 'htmlparser2';
import JSZip from 'jszip';
import mammoth from 'mammoth';
import type { Conversion, ConversionTask, DocumentProperties } from './conversion.ts';

/** Word saves a document that has a password as an OLE file with a stream of this name, and not as a ZIP file. */
const ENCRYPTED_STREAM = Buffer.from('EncryptedPackage', 'utf16le');
const OLE_SIGNATURE = 'd0cf11e0';

const STYLE_MAP = [
  "p[style-name='Title'] => h1:fresh",
  "p[style-name='Quote'] => blockquote > p:fresh",
  "p[style-name='Source Code'] => pre:separator('\\n')",
  "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
];

async function propertiesOf(buffer: Buffer): Promise<DocumentProperties> {
  const xml = await (await JSZip.loadAsync(buffer)).file('docProps/core.xml')?.async('string');
  const tree = parseDocument(xml ?? '', { xmlMode: true });
  const property = (name: string): string | undefined =>
    DomUtils.textContent(DomUtils.getElementsByTagName(name, tree, true, 1)) || undefined;
  return {
    title: property('dc:title'),
    description: property('dc:description') ?? property('dc:subject'),
    author: property('dc:creator'),
    published: property('dcterms:created'),
    modified: property('dcterms:modified'),
    lang: property('dc:language'),
  };
}

export async function convertDocx({ bytes }: ConversionTask): Promise<Conversion> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (buffer.toString('hex', 0, 4) === OLE_SIGNATURE && buffer.includes(ENCRYPTED_STREAM)) {
    return { unreadable: 'encrypted' };
  }
  // Pictures have no address of their own, so they are not even unpacked.
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const { value: html } = await mammoth.convertToHtml({ buffer }, { convertImage, styleMap: STYLE_MAP });
  const isOnlyPictures = html.includes('<img') && html.replace(/<[^>]*>/g, '').trim() === '';
  return isOnlyPictures ? { unreadable: 'scanned' } : { ...(await propertiesOf(buffer)), html };
}
