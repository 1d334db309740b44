import { chromium } from 'playwright-core';
import { findBrowser } from '../../libs/extensions/render/browser/find.ts';
import { until } from './until.ts';

/** A tab in a Chromium that can reach `*.localhost`, files and the given sites, and nothing else. */
export async function openOfflineTab(world, sites = []) {
  const browser = await chromium.launch({
    executablePath: findBrowser(undefined, process.env),
    args: [
      '--disable-gpu',
      '--proxy-server=http://no-network.invalid',
      `--proxy-bypass-list=<-loopback>;*.localhost${sites.map(({ host, port }) => `;${host}:${port}`).join('')}`,
      `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE *.localhost${sites.map(({ host }) => `, EXCLUDE ${host}`).join('')}`,
    ],
  });
  world.cleanups.push(() => browser.close());
  const tab = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  tab.setDefaultTimeout(90_000);
  return tab;
}

/** Gathers the URLs of the tab's requests that fail, but for captured errors and those that a navigation ends. */
export function failuresOf(tab) {
  const failures = [];
  tab.on(
    'requestfailed',
    (request) => request.failure().errorText !== 'net::ERR_ABORTED' && failures.push(request.url()),
  );
  const isCaptured = (response) => 'memento-datetime' in response.headers();
  tab.on('response', (response) => response.status() >= 400 && !isCaptured(response) && failures.push(response.url()));
  return failures;
}

/** Starts `weft serve`, and gives its address. */
export async function startReplay(world, flags) {
  const run = world.start(`serve ${flags} --port 0 --json`);
  await until(() => run.stdout.includes('\n') || run.code !== undefined);
  if (!run.stdout) throw new Error(`weft serve gave ${run.code}:\n${run.stderr}`);
  return JSON.parse(run.stdout).url;
}
