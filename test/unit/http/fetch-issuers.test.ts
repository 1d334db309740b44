import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { httpProxy } from '../../support/proxy.ts';
import { ok, rawServer, testFetcher } from '../../support/raw-server.ts';
import { redirect, serveSite } from '../../support/site.ts';
import { scratchFolder } from '../../support/stored.ts';

const AUTHORITY = 'basicConstraints=critical,CA:TRUE\nkeyUsage=keyCertSign';
const CONVERSIONS = {
  der: (name) => `x509 -in ${name}.pem -outform DER`,
  pem: (name) => `x509 -in ${name}.pem`,
  p7c: (name) => `crl2pkcs7 -nocrl -certfile root.pem -certfile ${name}.pem -outform DER`,
  p7b: (name) => `crl2pkcs7 -nocrl -certfile ${name}.pem`,
};

/** A site that sends only its own certificate, two authorities below the root, and a server that has all the others. */
async function siteWithoutIssuers({ format = 'der', lowerRole = AUTHORITY, name = 'IP:127.0.0.1' } = {}) {
  const cwd = await scratchFolder();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd, stdio: 'pipe' });
  const store = await serveSite({ '*': ({ path }) => openssl(CONVERSIONS[format](path.slice(1))) });
  onTestFinished(store.close);
  const issue = (own, role, issuer) => {
    const address = issuer ? `authorityInfoAccess=caIssuers;URI:${store.origin}/${issuer}` : '';
    writeFileSync(join(cwd, 'ext'), `${role}\n${address}\n`);
    openssl(`req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${own}.key -subj /CN=${own} -out csr`);
    const signer = issuer ? `-CA ${issuer}.pem -CAkey ${issuer}.key -CAcreateserial` : `-signkey ${own}.key`;
    openssl(`x509 -req -in csr -days 2 -extfile ext -out ${own}.pem ${signer}`);
  };
  issue('root', AUTHORITY);
  issue('upper', AUTHORITY, 'root');
  issue('lower', lowerRole, 'upper');
  issue('site', `subjectAltName=${name}`, 'lower');
  const tls = { key: readFileSync(join(cwd, 'site.key')), cert: readFileSync(join(cwd, 'site.pem')) };
  const serve = () => rawServer((socket) => socket.write(ok('hello')), { tls });
  const request = {
    extraRootsFile: join(cwd, 'root.pem'),
    accessTo: async () => ({ allows: (address) => address === store.host }),
  };
  return { site: await serve(), serve, store, request, issue };
}

test.each(Object.keys(CONVERSIONS))('issuers served as %s complete a chain, and are fetched once', async (format) => {
  const { site, serve, store, request } = await siteWithoutIssuers({ format });
  const { get } = testFetcher();
  const withSecret = { ...request, headers: { cookie: 'secret' } };
  const answers = await Promise.all([site, site, await serve()].map(({ url }) => get(url, withSecret)));
  expect(answers).toMatchObject([{ status: 200 }, { status: 200 }, { status: 200 }]);
  expect(store.paths()).toEqual(['/lower', '/upper']);
  expect(store.log.filter(({ headers }) => headers.cookie)).toEqual([]);
});

test('issuers are fetched through the proxy', async () => {
  const { site, store, request } = await siteWithoutIssuers();
  const proxy = await httpProxy();
  const accessTo = async () => ({ ...(await request.accessTo()), proxy: proxy.url });
  expect(await testFetcher().get(site.url, { ...request, accessTo })).toMatchObject({ status: 200 });
  expect(proxy.requests).toEqual([`GET ${store.origin}/lower`, `GET ${store.origin}/upper`]);
});

test('the guard judges an issuer by its own address, after a redirect too', async () => {
  const { site, store, request } = await siteWithoutIssuers();
  const guarded = await serveSite({});
  onTestFinished(guarded.close);
  store.routes['/lower'] = redirect(guarded.url);
  expect(await testFetcher().get(site.url, request)).toMatchObject({ reason: 'bad-certificate' });
  expect([store.paths(), guarded.paths()]).toEqual([['/lower'], []]);
});

test.each([
  ['a root that is only downloaded', {}, ({ request }) => delete request.extraRootsFile],
  ['an issuer that is no authority', { lowerRole: 'basicConstraints=CA:FALSE' }, () => {}],
  ['an issuer with the right name and another key', {}, ({ issue }) => issue('lower', AUTHORITY, 'upper')],
  ['a file that is no certificate', {}, ({ store }) => Object.assign(store.routes, { '/upper': '<p>hello' })],
  ['a certificate for another name', { name: 'DNS:other.test' }, () => {}],
])('%s is refused', async (_, options, spoil) => {
  const setUp = await siteWithoutIssuers(options);
  spoil(setUp);
  expect(await testFetcher().get(setUp.site.url, setUp.request)).toMatchObject({ reason: 'bad-certificate' });
  expect(setUp.site.requests).toEqual([]);
});
