// Finds the certificates between a server's and a trusted root. What a server sends or names is never trusted: it is
// used only as a link in a path of signatures that ends at a root which was trusted before.
import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import tls from 'node:tls';
import { certificatesIn } from './certificate-file.ts';
import { type Fetch, IssuerDownloads } from './issuer-downloads.ts';
import type { Request } from './messages.ts';

/** For one handshake. */
const MAX_DOWNLOADS = 8;
const MAX_ISSUERS_TRIED = 16;

/** What Node trusts by default. */
export async function readTrusted(extraRootsFile: string | undefined): Promise<X509Certificate[]> {
  const listTrusted: (() => string[]) | undefined = Reflect.get(tls, 'getCACertificates');
  const builtIn = (listTrusted?.() ?? tls.rootCertificates).map((pem) => new X509Certificate(pem));
  // Node has warned of a file that it cannot read.
  const extra = extraRootsFile ? await readFile(extraRootsFile).then(certificatesIn, () => []) : [];
  return [...builtIn, ...extra];
}

/** OpenSSL takes such a certificate for a root, whoever signed it. */
const isSelfIssued = (certificate: X509Certificate): boolean => certificate.checkIssued(certificate);

const hasSigned = (issuer: X509Certificate, certificate: X509Certificate): boolean =>
  certificate.checkIssued(issuer) && certificate.verify(issuer.publicKey);

const isUsableIntermediate = (certificate: X509Certificate): boolean =>
  certificate.ca && !isSelfIssued(certificate) && Date.parse(certificate.validTo) > Date.now();

const issuerUrlsOf = ({ infoAccess }: X509Certificate): string[] =>
  [...(infoAccess ?? '').matchAll(/^CA Issuers - URI:(https?:\S+)$/gim)].flatMap(
    ([, url = '']) => URL.parse(url)?.href ?? [],
  );

export class IssuerSearch {
  private readonly trusted: readonly X509Certificate[];
  private readonly downloads: IssuerDownloads;

  constructor(trusted: readonly X509Certificate[], fetch: Fetch) {
    this.trusted = trusted;
    this.downloads = new IssuerDownloads(fetch);
  }

  /** The issuers of the first of `sent`, up to and with a trusted root. Undefined if there is no such path. */
  async pathToRoot(sent: readonly X509Certificate[], cause: Request): Promise<X509Certificate[] | undefined> {
    const { trusted, downloads } = this;
    const atHand = [...trusted, ...sent];
    const tried = new Set<string>();
    let downloadsLeft = MAX_DOWNLOADS;

    async function* possibleIssuers(certificate: X509Certificate): AsyncGenerator<X509Certificate> {
      yield* [...atHand];
      for (const url of issuerUrlsOf(certificate)) {
        if (downloadsLeft-- <= 0) return;
        const found = await downloads.certificatesAt(url, cause);
        atHand.push(...found);
        yield* found;
      }
    }

    async function pathFrom(certificate: X509Certificate): Promise<X509Certificate[] | undefined> {
      const root = trusted.find((each) => hasSigned(each, certificate) && isSelfIssued(each));
      if (root) return [root];
      for await (const issuer of possibleIssuers(certificate)) {
        if (tried.size >= MAX_ISSUERS_TRIED) break;
        if (!hasSigned(issuer, certificate) || !isUsableIntermediate(issuer) || tried.has(issuer.fingerprint256))
          continue;
        tried.add(issuer.fingerprint256);
        const rest = await pathFrom(issuer);
        if (rest) return [issuer, ...rest];
      }
      return undefined;
    }

    return sent[0] && pathFrom(sent[0]);
  }
}
