import { constants } from 'node:crypto';
import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { codeOf, Fault } from './messages.ts';

/** A context costs more than a handshake, so all connections share these two. */
const contexts = new Map<boolean, tls.SecureContext>();

/** Shakes hands over `socket`, or closes it and throws a Fault. */
export function secure(socket: Socket, host: string, insecure: boolean, signal: AbortSignal): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const name = host.replace(/\.$/, '');
    const secured = tls.connect({
      socket,
      host: name,
      servername: isIP(name) ? undefined : name,
      secureContext: contextFor(insecure),
      ALPNProtocols: ['http/1.1'],
      // Judged below, before a byte is sent, where a bad certificate can be told from a failed handshake.
      rejectUnauthorized: false,
    });

    function fail(error: unknown): void {
      secured.destroy();
      socket.destroy();
      reject(error);
    }

    const onAbort = (): void => fail(signal.reason);
    const onError = (error: Error): void => fail(new Fault('tls-error', `the TLS handshake failed (${codeOf(error)})`));
    secured.on('error', onError).once('secureConnect', () => {
      signal.removeEventListener('abort', onAbort);
      if (insecure || secured.authorized) resolve(secured);
      else fail(new Fault('bad-certificate', `the certificate is not trusted (${secured.authorizationError})`));
    });
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort);
  });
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
