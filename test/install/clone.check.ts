import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { expect } from 'vitest';
import { copyCheckout, launch, succeed } from '../support/programs.ts';
import { tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

test('npm start works in a fresh clone', async ({ world }) => {
  const cwd = copyCheckout(world.path('clone'));
  const start = (...args) => launch(world, ['npm', 'start', '--silent', '--', ...args], { cwd });
  const site = await world.site(tree(20));

  const first = await start('crawl', site.url, '--name', 'site', '--delay', '0').ended;
  expect(first).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('npm start -- export site') });
  expect(site.paths()).toEqual(treePaths(20));

  appendFileSync(`${cwd}/apps/cli/main.ts`, '// changed\n');
  const exported = await start('export').ended;
  expect(exported.stderr).toMatch(/^weft: Building\.\n/);
  expect(jsonLines(exported.stdout)).toHaveLength(20);
  expect(await start('crawl', '--no-such-option').ended).toMatchObject({ code: 2 });

  for (const _run of ['first', 'second']) {
    expect(await start().ended).toMatchObject({ code: 0, stderr: expect.stringContaining('weft-demo is finished') });
  }
  expect((await start('list', '--json').ended).stdout.match(/"name":"[^"]*"/g)).toHaveLength(2);

  // A terminal sends Ctrl-C to the whole group, and a supervisor sends SIGTERM to npm alone.
  for (const interrupt of [(run) => process.kill(-run.pid, 'SIGINT'), (run) => run.kill('SIGTERM')]) {
    const slow = start('crawl', site.url, '--name', 'slow', '--delay', '10s');
    await until(() => /(Crawling|Resuming) slow/.test(slow.stderr));
    interrupt(slow);
    expect(await slow.ended).toMatchObject({ code: 130, stderr: expect.stringContaining('Stopped slow') });
  }

  mkdirSync(world.path('elsewhere'));
  const command = ['npm', '--prefix', cwd, 'start', '--', 'crawl', site.url, '--name', 'here', '--max-pages', '1'];
  await succeed(world, command, { cwd: world.path('elsewhere') });
  expect(existsSync(world.path('elsewhere/crawls/here'))).toBe(true);
});
