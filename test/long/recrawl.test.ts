import { describe, expect } from 'vitest';
import { changesOf, moreVisits, notice, withValidator, withVersions } from '../support/changing.ts';
import { enrolled } from '../support/cluster.ts';
import { community, PASSWORD } from '../support/community.ts';
import { serveS3 } from '../support/s3.ts';
import { links, plain } from '../support/site.ts';
import { until } from '../support/until.ts';
import { test } from '../support/world.ts';

const FLAGS = '--name w --recrawl 200ms --delay 0 --no-index';

const untilListed = (world, count) =>
  until(async () => (await changesOf(world, 'w')).length >= count, { every: 200, timeout: 120_000 });

async function stop(world, run) {
  await world.ok('stop w');
  return JSON.parse((await run.ended).stdout);
}

describe.concurrent('--recrawl', { timeout: 300_000 }, () => {
  test('no change is lost or listed twice, whichever process is killed', async ({ world }) => {
    const { client } = await world.redis();
    const paths = Array.from({ length: 12 }, (_, at) => `/${at}`);
    let edition = 0;
    let onEdition = () => {};
    const route = withValidator(() => edition);
    const site = await world.site({
      '/': links(...paths),
      '*': (request) => {
        const answer = route(request);
        if (answer.body) onEdition();
        return answer;
      },
    });
    const starts = { coordinator: `coordinator ${site.url} ${FLAGS} --host-concurrency 3`, worker: 'worker w' };
    const runs = { coordinator: world.start(starts.coordinator), worker: world.start(starts.worker) };
    await moreVisits(site, paths, 2);

    // Each edition is half fetched when its processes die.
    for (const roles of [['worker'], ['coordinator'], ['worker', 'coordinator']]) {
      let served = 0;
      onEdition = () => {
        if (++served === paths.length / 2) for (const role of roles) runs[role].kill('SIGKILL');
      };
      edition++;
      await Promise.all(roles.map((role) => runs[role].ended));
      // It saves waiting for the dead worker's heartbeat to run out.
      for (const { id, pid } of await enrolled(client, 'w')) {
        if (pid === runs.worker.pid && roles.includes('worker')) await client.zadd('weft:{w}:alive', 1, id);
      }
      for (const role of roles) runs[role] = world.start(starts[role]);
      await untilListed(world, edition * paths.length);
    }
    await moreVisits(site, paths, 2);

    const changes = await withVersions(world, 'w', (versions) => versions.changes({ limit: 1000 }));
    for (const path of paths) {
      const own = changes.filter(({ url }) => url === site.origin + path);
      expect(own.map(({ after }) => after.visited.conditions['if-none-match'])).toEqual(['"1"', '"2"', '"3"']);
    }
    expect(changes).toHaveLength(36);
    expect(await world.status('w')).toMatchObject({ fetched: 13, recrawl: { changes: { changed: 36 } } });
  });

  test('behind a login that keeps running out, only the named field counts', async ({ world }) => {
    const members = community(1, { life: 5, wall: (form) => form() });
    let price = 5;
    const forMembers = (body) => async (request) => {
      const answer = await members.routes['*']({ ...request, path: '/u/m0/followers' });
      return answer.body?.includes('class="logout"') ? answer.body + body(request) : answer;
    };
    const site = await world.site({
      ...members.routes,
      '/shop': forMembers(
        ({ earlier }) => `<main>Offer ${earlier}. <a href="/kettle">A</a> <a href="/cup">B</a></main>`,
      ),
      '/kettle': forMembers(({ earlier }) => `<main>Seen ${earlier} times. <b>${price}</b></main>`),
      '/cup': forMembers(({ earlier }) => `<main>Seen ${earlier} times. <b>2</b></main>`),
    });
    const login = {
      url: `${site.url}login`,
      form: '#login',
      fields: { user: 'm0', password: PASSWORD },
      success: 'a.logout',
    };
    const rules = [{ match: ['/kettle', '/cup'], fields: { price: { select: 'b', type: 'number' } } }];
    world.write('shop.json', JSON.stringify({ login, rules, compareField: 'price' }));
    const run = world.start(`crawl ${site.url}shop --config shop.json ${FLAGS} --workers 1 --json`);
    await until(() => members.logins > 2);
    price = 7;
    await untilListed(world, 1);
    await moreVisits(site, ['/kettle', '/cup'], 3);
    await stop(world, run);
    expect(await changesOf(world, 'w')).toEqual(['changed /kettle']);
    expect(await world.pages('w --include /kettle')).toMatchObject([{ fields: { price: 7 } }]);
  });

  test('a rendered page changes with its data, though its HTML answers 304', async ({ world }) => {
    let fee = 5;
    const script = `fetch('/fee').then((answer) => answer.text()).then((text) => { app.innerHTML = text; })`;
    const shell = `<!doctype html><title>Fees</title><div id="app"></div><script>${script}</script>`;
    const site = await world.site({
      '/': ({ headers }) => (headers['if-none-match'] ? { status: 304 } : { headers: { etag: '"1"' }, body: shell }),
      '/moves': { headers: { etag: '"1"' }, body: `<div id="app"></div><script>location.replace('/')</script>` },
      '/fee': () => plain(notice(`The fee is ${fee} crowns.`)),
    });
    const run = world.start(`crawl ${site.url} ${site.url}moves ${FLAGS} --render auto --workers 1 --tabs 1 --json`);
    await moreVisits(site, ['/', '/moves'], 3);
    fee = 7;
    await untilListed(world, 1);
    await moreVisits(site, ['/'], 2);
    await stop(world, run);
    expect(await changesOf(world, 'w')).toEqual(['changed /']);
    expect(await world.pages('w --text --exclude /moves')).toMatchObject([
      { rendered: true, text: expect.stringContaining('7 crowns') },
    ]);
    expect(site.log.filter(({ path, headers }) => path === '/' && !headers['if-none-match'])).toHaveLength(1);
  });

  test('in a store, a host that was given up is asked again, and so is a URL that failed', async ({ world }) => {
    const s3 = await serveS3();
    world.cleanups.push(s3.close);
    Object.assign(world.env, s3.env);
    let edition = 1;
    const site = await world.site({ '/': withValidator(() => edition, '/late'), '/late': { status: 500 } });
    const run = world.start(
      `crawl ${site.url} ${FLAGS} --store s3://pages/p --retries 0 --give-up 0 --workers 1 --json`,
    );
    await moreVisits(site, ['/', '/late'], 2);
    await site.close();
    await until(async () => /connection-failed/.test((await world.ok(`why w ${site.url}`)).stdout), { every: 500 });
    edition = 2;
    site.routes['/late'] = () => notice('Here at last.');
    await site.reopen();
    await untilListed(world, 2);
    expect(await stop(world, run)).toMatchObject({ fetched: 2, failed: 0 });
    expect((await changesOf(world, 'w')).sort()).toEqual(['added /late', 'changed /']);
  });
});
