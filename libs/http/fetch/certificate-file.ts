import { X509Certificate } from 'node:crypto';
import { type AsnType, Constructed, fromBER } from 'asn1js';

const PEM_BLOCK = /-----BEGIN [A-Z\d ]+-----([A-Za-z\d+/=\s]*)-----END/g;

const childrenOf = (node: AsnType | undefined): AsnType[] => (node instanceof Constructed ? node.valueBlock.value : []);

const CONTEXT_CLASS = 3;
const isTaggedZero = ({ idBlock }: AsnType): boolean => idBlock.tagClass === CONTEXT_CLASS && idBlock.tagNumber === 0;

/** The members of ContentInfo.content.certificates (RFC 5652), or none if it is no such bundle. */
function bundledIn(der: Buffer): Uint8Array[] {
  const [signedData] = childrenOf(childrenOf(fromBER(der).result).find(isTaggedZero));
  return childrenOf(childrenOf(signedData).find(isTaggedZero)).map((member) => member.valueBeforeDecodeView);
}

function certificatesInDer(der: Buffer): X509Certificate[] {
  try {
    const bundled = bundledIn(der);
    return (bundled.length > 0 ? bundled : [der]).map((bytes) => new X509Certificate(bytes));
  } catch {
    return [];
  }
}

/** The certificates in a file: DER or PEM, bare or in a PKCS#7 bundle. What cannot be read is left out. */
export function certificatesIn(file: Buffer): X509Certificate[] {
  const blocks = [...file.toString('latin1').matchAll(PEM_BLOCK)].map(([, text = '']) => Buffer.from(text, 'base64'));
  return (blocks.length > 0 ? blocks : [file]).flatMap(certificatesInDer);
}
