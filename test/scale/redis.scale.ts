import { execFileSync } from 'node:child_process';
import { describe, expect } from 'vitest';
import { redisProgram } from '../../libs/control/index.ts';
import { certificate } from '../support/certificate.ts';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { expectWhole, urlsOf } from '../support/whole.ts';
import { test } from '../support/world.ts';
import { startServer, tool } from './servers.ts';

const PASSWORD = 'p@ss/w+rd';
const written = encodeURIComponent(PASSWORD);
const tls = { ...certificate, ca: certificate.cert };
const FILES = 'ca=cert.pem&cert=cert.pem&key=key.pem';

function tlsLines(world) {
  world.write('cert.pem', certificate.cert);
  world.write('key.pem', certificate.key);
  const [cert, key] = [world.path('cert.pem'), world.path('key.pem')];
  return [`tls-cert-file ${cert}`, `tls-key-file ${key}`, `tls-ca-cert-file ${cert}`, 'tls-replication yes'];
}

async function expectRefusal(world, url, line) {
  const { code, stderr } = await world.run(['list', '--redis', url]);
  expect({ code, lines: stderr.trim().split('\n') }).toEqual({ code: 1, lines: [expect.stringMatching(line)] });
  expect(stderr).not.toContain(written);
}

/** A primary, a replica and three Sentinels, all behind passwords and TLS. */
async function startSentinels(world, program) {
  const secure = tlsLines(world);
  const lines = [...secure, `requirepass ${PASSWORD}`, `masterauth ${PASSWORD}`, 'repl-diskless-sync-delay 0'];
  const primary = await startServer(world, program, lines, { tls, password: PASSWORD });
  const replica = await startServer(world, program, [...lines, `replicaof 127.0.0.1 ${primary.port}`], {
    tls,
    password: PASSWORD,
  });
  await until(async () => (await primary.client.info('replication')).includes('state=online'));
  const watch = [
    `monitor main 127.0.0.1 ${primary.port} 2`,
    `auth-pass main ${PASSWORD}`,
    'down-after-milliseconds main 3000',
    'failover-timeout main 5000',
  ];
  const sentinels = await Promise.all(
    [0, 1, 2].map(() =>
      startServer(world, program, [...secure, 'requirepass watch', ...watch.map((line) => `sentinel ${line}`)], {
        sentinel: true,
        tls,
        password: 'watch',
      }),
    ),
  );
  for (const { client } of sentinels) {
    await until(async () => (await client.call('sentinel', 'sentinels', 'main')).length === 2);
    await until(async () => (await client.call('sentinel', 'replicas', 'main')).length === 1);
  }
  const hosts = sentinels.map(({ port }) => `127.0.0.1:${port}`).join(',');
  const urlOf = (name, password) =>
    `rediss+sentinel://:${written}@${hosts}/${name}?${FILES}&sentinelPassword=${password}`;
  return { primary, replica, sentinels, urlOf };
}

const servers = [redisProgram(), tool('valkey-server')].map((program) => ({
  program,
  version: execFileSync(program, ['--version'], { encoding: 'utf8' }).split(' sha')[0],
}));

describe.concurrent.each(servers)('$version', ({ program }) => {
  test('a failover that loses commits loses no page', async ({ world }) => {
    const { primary, replica, sentinels, urlOf } = await startSentinels(world, program);
    await expectRefusal(world, urlOf('other', 'watch'), /Sentinel: .*Name the primary/);
    await expectRefusal(world, urlOf('main', 'wrong'), /WRONGPASS.*sentinelPassword=/);
    world.env.WEFT_REDIS = urlOf('main', 'watch');

    // The site holds back its later pages until the failover, so the crawl cannot end before it.
    const [routes, gates] = [tree(400), { 60: gate(), 250: gate() }];
    const site = await world.site({
      '*': async (request) => {
        await gates[request.path.slice(1)]?.promise;
        return routes['*'](request);
      },
    });
    const crawl = world.start(`crawl ${site.url} --name n --delay 0 --workers 1 --no-index --timeout 5m`);
    const fetchedAt = async ({ client }) => Number(await client.hget('weft:{n}:counts', 'fetched'));
    await until(async () => site.count('/60') > 0 && (await fetchedAt(replica)) > 0);
    // With another password the replica cannot get back in, and so it misses what comes next.
    await replica.client.config('SET', 'masterauth', 'cut');
    await primary.client.client('KILL', 'TYPE', 'replica');
    gates[60].resolve();
    await until(() => site.count('/250') > 0);
    expect(await fetchedAt(primary)).toBeGreaterThan(await fetchedAt(replica));
    await primary.kill();
    await until(async () => (await replica.client.role())[0] === 'master', { timeout: 120_000 });
    await sentinels[0].kill();
    gates[250].resolve();

    expect(await crawl.ended).toMatchObject({ code: 0 });
    expect(site.count('/60')).toBeGreaterThan(1);
    await expectWhole(world, 'n', urlsOf([site], treePaths(400)));
  });

  test('TLS, a client certificate and a user with few rights; a primary that refuses writes is waited for', async ({
    world,
  }) => {
    const user = `user weft on >${PASSWORD} ~weft:* &weft:* +@all -@admin`;
    const server = await startServer(world, program, [...tlsLines(world), 'requirepass root', user], {
      tls,
      password: 'root',
    });
    const at = `localhost:${server.port}/2`;
    await expectRefusal(world, `rediss://weft:wrong@${at}?${FILES}`, /WRONGPASS.*Give its password/);
    await expectRefusal(world, `rediss://weft:${written}@${at}`, /SELF_SIGNED.*\?ca=FILE/);
    await expectRefusal(world, `rediss://weft:${written}@${at}?ca=cert.pem`, /cert=FILE&key=FILE/);
    await expectRefusal(world, `redis://weft:${written}@${at}`, /If it has TLS, write rediss:/);

    world.env.WEFT_REDIS = `rediss://weft:${written}@${at}?${FILES}`;
    const routes = tree(60);
    const site = await world.site({
      ...routes,
      '/20': async (request) => {
        if (request.earlier === 0) await server.client.config('SET', 'min-replicas-to-write', '1');
        return routes['*'](request);
      },
    });
    const crawl = world.start(`crawl ${site.url} --name n --delay 0 --workers 1`);
    await until(async () => /takes no writes while it has no replica/.test((await world.status('n')).holdUps.join()), {
      every: 500,
    });
    await server.client.config('SET', 'min-replicas-to-write', '0');
    expect(await crawl.ended).toMatchObject({ code: 0 });
    await expectWhole(world, 'n', urlsOf([site], treePaths(60)));
  });
});

function gate() {
  const opened = {};
  opened.promise = new Promise((resolve) => {
    opened.resolve = resolve;
  });
  return opened;
}
