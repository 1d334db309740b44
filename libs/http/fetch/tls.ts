import { constants, X509Certificate } from 'node:crypto';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { codeOf } from '../../base/index.ts';
import { describeError, FetchError } from './messages.ts';

/** A context costs more than a handshake, so all connections share two: a strict one and an insecure one. */
const contexts = new Map<boolean, tls.SecureContext>();

export interface TlsOptions {
  readonly host: string;
  readonly insecure: boolean;
  /** Offers HTTP/2 beside HTTP/1.1, which is otherwise offered alone. */
  readonly offersHttp2?: boolean;
  /** In place of the one that trusts Node's roots. */
  readonly context?: tls.SecureContext | undefined;
  /** Of an earlier connection to this very host. To resume it spares the certificate and its checks. */
  readonly session?: Buffer | undefined;
  /** Gets the sessions of a connection that was accepted. */
  readonly onSession?: (session: Buffer) => void;
}

/** The server ended the handshake because it speaks none of the protocols offered. */
export class ProtocolRefusedError extends FetchError {}

/** The server's certificates lead to no trusted root, and may do so once their issuers are known. */
export class MissingIssuerError extends FetchError {
  /** The server's own first. */
  readonly certificates: readonly X509Certificate[];

  constructor(detail: string, certificates: readonly X509Certificate[]) {
    super('bad-certificate', detail);
    this.certificates = certificates;
  }
}

const MISSING_ISSUER_CODES = new Set([
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
  'UNABLE_TO_GET_ISSUER_CERT',
  'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
]);

function certificateError(socket: tls.TLSSocket): FetchError {
  const code = String(socket.authorizationError);
  const detail = `the certificate is not trusted (${code})`;
  if (!MISSING_ISSUER_CODES.has(code)) return new FetchError('bad-certificate', detail);
  const chain = new Set<tls.DetailedPeerCertificate>();
  for (let link = socket.getPeerCertificate(true); link?.raw && !chain.has(link); link = link.issuerCertificate) {
    chain.add(link);
  }
  return new MissingIssuerError(
    detail,
    [...chain].map(({ raw }) => new X509Certificate(raw)),
  );
}

/** Shakes hands over `socket`, or closes it and throws a FetchError. */
export function startTls(socket: Socket, options: TlsOptions, signal: AbortSignal): Promise<tls.TLSSocket> {
  const { host, insecure, offersHttp2, session, onSession } = options;
  return new Promise((resolve, reject) => {
    const name = host.replace(/\.$/, '');
    const secured = tls.connect({
      socket,
      host: name,
      servername: isIP(name) ? undefined : name,
      secureContext: options.context ?? contextFor(insecure),
      session,
      ALPNProtocols: offersHttp2 ? ['h2', 'http/1.1'] : ['http/1.1'],
      // Checked below, before a byte is sent, where a bad certificate can be told from a failed handshake.
      rejectUnauthorized: false,
    });

    function fail(error: unknown): void {
      secured.destroy();
      socket.destroy();
      reject(error);
    }

    const onAbort = (): void => fail(signal.reason);
    const onError = (error: Error): void => fail(handshakeError(error));
    secured.on('session', (fresh: Buffer) => {
      if (insecure || secured.authorized) onSession?.(fresh);
    });
    secured.on('error', onError).once('secureConnect', () => {
      signal.removeEventListener('abort', onAbort);
      if (insecure || secured.authorized) resolve(secured);
      else fail(certificateError(secured));
    });
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort);
  });
}

function handshakeError(error: Error): FetchError {
  const detail = `the TLS handshake failed (${describeError(error)})`;
  return codeOf(error) === 'ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL'
    ? new ProtocolRefusedError('tls-error', detail)
    : new FetchError('tls-error', detail);
}

/** With `ca`, it trusts those certificates and no others. */
export function createContext(insecure: boolean, ca?: string[]): tls.SecureContext {
  return tls.createSecureContext({
    ca,
    minVersion: insecure ? 'TLSv1' : 'TLSv1.2',
    // Like browsers, offer no finite-field Diffie-Hellman: old servers would pick it, with keys too weak to accept.
    ciphers: `${tls.DEFAULT_CIPHERS}:!kDHE:@SECLEVEL=${insecure ? 0 : 1}`,
    secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
  });
}

function contextFor(insecure: boolean): tls.SecureContext {
  const context = contexts.get(insecure) ?? createContext(insecure);
  contexts.set(insecure, context);
  return context;
}
