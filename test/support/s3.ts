import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const failure = (status, code) => ({ status, body: `<Error><Code>${code}</Code></Error>` });

/**
 * As much of S3 as Weft uses, with the one bucket `pages`, for tests that count requests or break them. test/scale has
 * the tests against a real server. `s3.onRequest(request)` may give an error as `[status, code]`,
 * a whole reply as `{ body }`, or `cut` for a body that breaks off.
 */
export async function serveS3() {
  const objects = new Map();
  const list = (query) => {
    const prefix = query.get('prefix');
    const most = Number(query.get('max-keys'));
    const keys = [...objects.keys()].filter((key) => key.startsWith(prefix) && key > (query.get('start-after') ?? ''));
    const cut = (key) => (query.has('delimiter') && key.slice(0, key.indexOf('/', prefix.length) + 1)) || key;
    const names = [...new Set(keys.sort().map(cut))].filter((name) => name > (query.get('continuation-token') ?? ''));
    const entries = names
      .slice(0, most)
      .map((name) =>
        name.endsWith('/')
          ? `<CommonPrefixes><Prefix>${name}</Prefix></CommonPrefixes>`
          : `<Contents><Key>${name}</Key><Size>${objects.get(name).length}</Size></Contents>`,
      );
    s3.listed += entries.length;
    const next = names.length > most ? `<NextContinuationToken>${names[most - 1]}</NextContinuationToken>` : '';
    return {
      body: `<ListBucketResult><IsTruncated>${names.length > most}</IsTruncated>${next}${entries.join('')}</ListBucketResult>`,
    };
  };
  const parts = new Map();
  const multipart = ({ method, key, query, body }) => {
    if (query.has('uploads')) parts.set(key, []);
    else if (method === 'PUT') parts.get(key)[query.get('partNumber') - 1] = body;
    else if (method === 'POST') objects.set(key, Buffer.concat(parts.get(key)));
    return { headers: { etag: '"part"' }, body: '<Result><UploadId>1</UploadId></Result>' };
  };
  const answer = ({ method, headers, bucket, key, query, range, body }) => {
    if (bucket !== 'pages') return failure(404, 'NoSuchBucket');
    if (query.has('uploads') || query.has('uploadId')) return multipart({ method, key, query, body });
    if (headers['if-none-match'] === '*' && objects.has(key)) return failure(412, 'PreconditionFailed');
    if (method === 'PUT') return objects.set(key, body) && {};
    if (method === 'DELETE') return { status: 204, found: objects.delete(key) };
    if (!key) return list(query);
    const bytes = objects.get(key);
    if (!bytes) return failure(404, 'NoSuchKey');
    if (!range) return { body: bytes };
    return range[0] < bytes.length
      ? { status: 206, body: bytes.subarray(range[0], range[1] + 1) }
      : failure(416, 'InvalidRange');
  };
  const server = createServer(async (incoming, response) => {
    const { pathname, searchParams: query } = new URL(incoming.url, 'http://localhost');
    const [, bucket, ...path] = decodeURIComponent(pathname).split('/');
    const range = incoming.headers.range?.match(/\d+/g).map(Number);
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const { method, headers } = incoming;
    const [, keyId, region] = /Credential=(.*?)\/\d+\/(.*?)\//.exec(headers.authorization);
    const request = { method, headers, signer: `${keyId} ${region}`, bucket, key: path.join('/'), query, range, body };
    s3.requests.push(request);
    const fault = s3.onRequest(request);
    if (fault === 'cut')
      return response.writeHead(200, { 'content-length': 9 }).write('half', () => response.destroy());
    const reply = Array.isArray(fault) ? failure(...fault) : fault || answer(request);
    response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const s3 = {
    objects,
    requests: [],
    /** How many names all listings have given. */
    listed: 0,
    onRequest: () => undefined,
    env: {
      AWS_ENDPOINT_URL_S3: `http://127.0.0.1:${server.address().port}`,
      AWS_ACCESS_KEY_ID: 'test-key',
      AWS_SECRET_ACCESS_KEY: 'test-secret',
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return s3;
}
