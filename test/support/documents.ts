// Small PDF and Word files, made when a test needs them.
import { buffer } from 'node:stream/consumers';
import JSZip from 'jszip';
import PDFDocument from 'pdfkit';

export const PDF = 'application/pdf';
export const DOCX = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';

/** `draw` is given a PDFKit document. */
export function pdfOf(draw, options = {}) {
  const pdf = new PDFDocument(options);
  draw(pdf);
  pdf.end();
  return buffer(pdf);
}

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export const scannedPdf = () => pdfOf((pdf) => pdf.image(Buffer.from(PIXEL, 'base64'), { width: 400 }));

/** One page, whose font embeds nothing and names a standard character map, as office programs in China write it. */
export function chinesePdf(...lines) {
  const shown = lines.map((line) => `<${Buffer.from(line, 'utf16le').swap16().toString('hex')}> Tj 0 -15 Td`);
  const content = `BT /F 12 Tf 50 700 Td ${shown.join(' ')} ET`;
  return Buffer.from(`%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>> endobj
4 0 obj <</Length ${content.length}>> stream\n${content}\nendstream endobj
5 0 obj <</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[6 0 R]>> endobj
6 0 obj <</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/FontDescriptor 7 0 R
  /CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>> endobj
7 0 obj <</Type/FontDescriptor/FontName/STSong-Light/Flags 6>> endobj
trailer <</Root 1 0 R>>
%%EOF`);
}

const OFFICE = 'http://schemas.openxmlformats.org';

export const wordParagraph = (text, style = 'Normal') =>
  `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** `body` is WordprocessingML. A `link` adds a last paragraph that leads there. */
export function docxOf(body, { link = '', properties = '' } = {}) {
  const linked = link && '<w:p><w:hyperlink r:id="link"><w:r><w:t>Read on</w:t></w:r></w:hyperlink></w:p>';
  const namespaces = `xmlns:w="${OFFICE}/wordprocessingml/2006/main" xmlns:r="${OFFICE}/officeDocument/2006/relationships"`;
  const relationship = `<Relationship Id="link" Type="${OFFICE}/officeDocument/2006/relationships/hyperlink" Target="${link}"/>`;
  return new JSZip()
    .file('word/document.xml', `<w:document ${namespaces}><w:body>${body}${linked}</w:body></w:document>`)
    .file(
      'word/_rels/document.xml.rels',
      `<Relationships xmlns="${OFFICE}/package/2006/relationships">${relationship}</Relationships>`,
    )
    .file('docProps/core.xml', `<cp:coreProperties>${properties}</cp:coreProperties>`)
    .generateAsync({ type: 'nodebuffer', compression: 'DEFLATE' });
}
