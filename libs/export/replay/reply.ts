import type { OutgoingHttpHeaders } from 'node:http';

export interface Reply {
  readonly status: number;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: string | Buffer | AsyncIterable<Buffer>;
}

export const redirectTo = (location: string): Reply => ({ status: 302, headers: { location } });

export const textReply = (status: number, body: string | Buffer, type = 'text/plain'): Reply => ({
  status,
  headers: { 'content-type': `${type}; charset=utf-8` },
  body,
});
