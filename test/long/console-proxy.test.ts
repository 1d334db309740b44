// The console behind real nginx with TLS, under the configuration that docs/console.md gives.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import which from 'which';
import { certificate } from '../support/certificate.ts';
import { isFinished, startConsole } from '../support/console.ts';
import { hasBrowser, TOUR, textOf, useBrowser } from '../support/console-page.ts';
import { canRun } from '../support/needs.ts';
import { launch } from '../support/programs.ts';
import { links } from '../support/site.ts';
import { until } from '../support/until.ts';
import { root, test } from '../support/world.ts';

const TOKEN = 'open-sesame';
const nginx = which.sync('nginx', { path: `${process.env.PATH}:/usr/sbin`, nothrow: true });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Only the addresses and the files of the documented server are changed. */
async function startNginx(world, consoleUrl) {
  const port = await freePort();
  world.write('cert.pem', certificate.cert);
  world.write('key.pem', certificate.key);
  const [, documented] = /```nginx\n(.*?)```/s.exec(readFileSync(join(root, 'docs/console.md'), 'utf8'));
  const server = documented
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('/etc/ssl/weft', world.dir)
    .replace('http://127.0.0.1:8420/', consoleUrl);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const head = 'daemon off; master_process off; pid nginx.pid; events {}';
  world.write('nginx.conf', `${head} http { access_log off; ${scratch.join(' ')} ${server} }`);
  const run = launch(world, [nginx, '-p', world.dir, '-c', 'nginx.conf', '-e', 'stderr']);
  await until(() => existsSync(world.path('nginx.pid')) || run.code !== undefined);
  if (run.code === undefined) return `https://localhost:${port}/weft/`;
  if (run.stderr.includes('Address already in use')) return startNginx(world, consoleUrl);
  throw new Error(run.stderr);
}

describe.skipIf(!hasBrowser || !canRun(Boolean(nginx), 'There is no nginx'))('the console behind nginx', TOUR, () => {
  const open = useBrowser();

  test('takes its token, shows a crawl as it runs, and gives whole downloads or none', async ({ world }) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const prose = (path) => `<p>${`The heron of ${path} stands by the old river bank. `.repeat(400)}</p>`;
    const pages = Array.from({ length: 80 }, (_, at) => `/${at}`);
    const site = await world.site({
      '/': links(...pages),
      '*': async ({ path }) => released.then(() => prose(path)),
    });
    const api = await startConsole(world, ['--allow-private', site.host], { WEFT_CONSOLE_TOKEN: TOKEN });
    const url = await startNginx(world, api.url);
    const { page, faults, button, link, box, sees, visit, download } = await open(world, url, {
      ignoreHTTPSErrors: true,
    });
    const offer = (token) => Promise.all([page.waitForEvent('load'), visit(`#token=${token}`)]);

    await sees('This console needs its token');
    await offer(TOKEN);
    await sees('No crawls yet');
    await offer('wrong');
    await link('Start a crawl').click();
    await link('Crawl file').click();
    await box("The crawl file's text").fill(
      `{name: site, seeds: ["${site.url}"], delay: 0, noIndex: true, traps: off, timeout: 10m}`,
    );
    await button('Start crawl').click();
    const fetched = page.locator('[data-tile=Fetched] strong');
    await fetched.getByText('1', { exact: true }).waitFor();
    release();
    await fetched.getByText('81').waitFor();
    await api.status('site', isFinished);

    await link('Export').click();
    await page.getByText('Filters and options').click();
    await page.getByLabel('Text', { exact: true }).check();
    const whole = await textOf(await download('Download'));
    expect(whole).toBe((await world.ok('export site --text')).stdout);
    await sees('Exported 81 records.');

    // Damage shows at an export's end, long after its download has begun.
    const log = world.path('crawls/site/log', readdirSync(world.path('crawls/site/log'))[0]);
    writeFileSync(
      log,
      readFileSync(log, 'utf8').replace(/^.*"title":"links".*$/m, (line) => '#'.repeat(line.length)),
    );
    expect(await (await download('Download')).failure()).not.toBeNull();
    await sees(/The export failed half way.*damaged/);

    api.run.kill('SIGTERM');
    await page.getByRole('alert').getByText('The connection to the console is lost').waitFor();
    expect(faults).toEqual([]);
  });
});
