// What keeps an archived page from the live web. The browser enforces all of it, whatever the page's scripts do.
import type { OutgoingHttpHeaders } from 'node:http';
import type { Addresses } from './addresses.ts';

/** Without pop-ups and without leading the tab away, a page can only navigate its frame, which the viewer confines. */
const SANDBOX = 'sandbox allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-pointer-lock';

const COMMON_HEADERS = {
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-site',
  'x-dns-prefetch-control': 'off',
  'referrer-policy': 'no-referrer',
};

export function archivedHeaders(
  { archivedOrigins, viewer }: Addresses,
  mediaType?: string | null,
): OutgoingHttpHeaders {
  const policy = [
    `default-src ${archivedOrigins} data: blob: 'unsafe-inline' 'unsafe-eval'`,
    `form-action ${archivedOrigins}`,
    `frame-ancestors ${viewer} ${archivedOrigins}`,
    // Browsers show no PDF in a sandbox.
    ...(mediaType === 'application/pdf' ? [] : [SANDBOX]),
  ];
  // This also covers what makes no request: WebRTC, and connecting ahead of time.
  const allowlist = `("${archivedOrigins}" "${viewer}"); redirects=allow; webrtc=block`;
  return { ...COMMON_HEADERS, 'content-security-policy': policy.join('; '), 'connection-allowlist': allowlist };
}

export function viewerHeaders({ archivedOrigins }: Addresses): OutgoingHttpHeaders {
  const policy = [
    "default-src 'self'",
    'img-src data:',
    `frame-src ${archivedOrigins}`,
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  return { ...COMMON_HEADERS, 'content-security-policy': policy.join('; '), 'x-content-type-options': 'nosniff' };
}

/** Archived origins may read each other, since their own answers to that name the live ones. */
export function sharingHeaders(addresses: Addresses, origin: string | undefined): OutgoingHttpHeaders {
  if (!origin || !addresses.original(origin)) return {};
  return { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' };
}
