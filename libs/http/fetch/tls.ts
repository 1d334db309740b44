import { constants } from 'node:crypto';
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
}

/** The server ended the handshake because it speaks none of the protocols offered. */
export class ProtocolRefusedError extends FetchError {}

/** Shakes hands over `socket`, or closes it and throws a FetchError. */
export function startTls(socket: Socket, options: TlsOptions, signal: AbortSignal): Promise<tls.TLSSocket> {
  const { host, insecure, offersHttp2 } = options;
  return new Promise((resolve, reject) => {
    const name = host.replace(/\.$/, '');
    const secured = tls.connect({
      socket,
      host: name,
      servername: isIP(name) ? undefined : name,
      secureContext: contextFor(insecure),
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
    secured.on('error', onError).once('secureConnect', () => {
      signal.removeEventListener('abort', onAbort);
      if (insecure || secured.authorized) resolve(secured);
      else fail(new FetchError('bad-certificate', `the certificate is not trusted (${secured.authorizationError})`));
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

function contextFor(insecure: boolean): tls.SecureContext {
  const context =
    contexts.get(insecure) ??
    tls.createSecureContext({
      minVersion: insecure ? 'TLSv1' : 'TLSv1.2',
      // Like browsers, offer no finite-field Diffie-Hellman: old servers would pick it, with keys too weak to accept.
      ciphers: `${tls.DEFAULT_CIPHERS}:!kDHE:@SECLEVEL=${insecure ? 0 : 1}`,
      secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT,
    });
  contexts.set(insecure, context);
  return context;
}
