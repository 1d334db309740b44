import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { composeTest, Stack } from '../support/compose.ts';
import { hasMkdocs, mkdocsSite } from '../support/mkdocs.ts';
import { launch } from '../support/programs.ts';
import { SECRET, serveReceiver } from '../support/receiver.ts';
import { freePort } from '../support/redis.ts';
import { until } from '../support/until.ts';
import { jsonLines, root, test } from '../support/world.ts';

const written = readFileSync(join(root, 'docs/guides/watch.md'), 'utf8');

/** The guide for a site of the test's, with rounds of a second. */
function guideFor(site, port = 9000) {
  const text = written
    .replaceAll('https://docs.example/', site.url)
    .replaceAll('9000', port)
    .replace(/(?<=recrawl.)1h/gi, '1s');
  return {
    block: (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(text)[1],
    commands: [...text.matchAll(/^weft (.*?)(?: > .*)?$/gm)].map(([, command]) => command),
    ofCompose: [...text.matchAll(/^docker compose run --rm -T cli (.*)/gm)].map(([, command]) => command.split(' ')),
  };
}

/** Each file's inode and time, by its path below the host. */
function stampsIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.md'));
  const stampOf = ({ ino, mtimeMs }) => `${ino} ${mtimeMs}`;
  return Object.fromEntries(names.map((name) => [name.replace(/^[^/]+/, ''), stampOf(statSync(join(folder, name)))]));
}

const entriesOf = (listing) => listing.split(/^\d{4}-\S+ +/m).sort();

const KEPT = {
  index: '# Shop\n\nWe sell cloth by the metre.',
  care: '# Care\n\nWash wool cold.\n\n## Drying\n\nDry it flat.',
  weaves: '# Weaves\n\n| weave | use |\n|---|---|\n| Twill | Coats |',
};
const FIRST = { ...KEPT, fees: '# Fees\n\nDelivery costs 5 euros.', offers: '# Offers\n\nLinen is cheap this week.' };
const SECOND = { ...KEPT, fees: '# Fees\n\nDelivery costs 7 euros.', returns: '# Returns\n\nSend it back in 30 days.' };

test
  .skipIf(!hasMkdocs)
  .concurrent('an mkdocs site that is built anew gives exactly its three changes', async ({ world }) => {
    const site = await mkdocsSite(world);
    await site.publish(FIRST);
    const guide = guideFor(site, await freePort('127.0.0.1'));
    const [crawl, changes, history, sync, changesSince, chunksSince] = guide.commands;
    Object.assign(world.env, {
      WEFT_WEBHOOK_SECRET: SECRET,
      WEFT_WORKERS: '1',
      WEFT_DELAY: '0',
      WEFT_NO_INDEX: 'true',
    });
    symlinkSync(join(root, 'node_modules'), world.path('node_modules'));
    world.write('receiver.mjs', guide.block('js'));
    const receiver = launch(world, [process.execPath, 'receiver.mjs'], { env: world.env });
    await world.crawl(`${site.url} --name plain-1 --baseline latest`);

    const watching = world.start(crawl);
    const paths = ['/', '/care/', '/weaves/', '/fees/', '/offers/'];
    const afterTwoVisits = (watched) => {
      const counts = watched.map(site.count);
      return until(() => counts.every((count, at) => site.count(watched[at]) >= count + 2));
    };
    await afterTwoVisits(paths);
    await world.ok(sync);
    const before = stampsIn(world.path('manual'));
    expect(Object.keys(before).sort()).toEqual(paths.map((path) => `${path}index.md`).sort());
    const following = world.start('changes docs --follow --json');

    await site.publish(SECOND);
    await until(() => receiver.stdout.includes('gone') && receiver.stdout.includes('added'));
    await afterTwoVisits(paths.slice(0, -1));
    const expected = [`added ${site.url}returns/`, `changed ${site.url}fees/`, `gone ${site.url}offers/`];
    const inWords = (lines) =>
      jsonLines(lines)
        .map(({ change, url }) => `${change} ${url}`)
        .sort();
    await until(() => jsonLines(following.stdout).length >= 3 && receiver.stdout.includes('changed'));
    watching.kill('SIGTERM');
    await watching.ended;
    expect([...new Set(receiver.stdout.trim().split('\n'))].sort()).toEqual(expected);
    expect(inWords(following.stdout)).toEqual(expected);
    expect(entriesOf((await world.ok(changes)).stdout)).toEqual(entriesOf(guide.block('text')));
    expect((await world.ok(history)).stdout).toMatch(
      /first .*\n.* changed .*\n +Fees\n.*5 euros.\n.*7 euros.\nLast visit/,
    );

    expect((await world.ok(sync)).stderr).toContain('1 added, 1 changed, 1 removed, 3 unchanged');
    const after = stampsIn(world.path('manual'));
    const touched = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
    expect(touched.sort()).toEqual(['/fees/index.md', '/offers/index.md', '/returns/index.md']);

    const [{ cursor }] = jsonLines(following.stdout);
    expect(inWords((await world.ok(changesSince.replace('$CURSOR', cursor - 1))).stdout)).toEqual(expected);
    await world.ok(chunksSince.replace('$CURSOR', cursor - 1));
    expect(
      jsonLines(world.read('chunks.jsonl'))
        .map(({ headings }) => headings.join())
        .sort(),
    ).toEqual(['Fees', 'Returns']);

    // Two plain crawls differ in every page's bytes, and in the text of three.
    await world.crawl('--name plain-2 --baseline latest');
    expect(jsonLines((await world.ok('diff plain-1 plain-2 --json')).stdout)).toHaveLength(6);
    const byContent = await world.run('diff plain-1 plain-2 --text --exit-code --json');
    expect([byContent.code, inWords(byContent.stdout)]).toEqual([3, expected]);

    const stored = readdirSync(world.path('crawls/docs'), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const texts = [
      watching.stderr,
      ...stored.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
    ];
    expect(texts.filter((text) => text.includes(SECRET.slice('whsec_'.length)))).toEqual([]);
  });

composeTest('under compose, the console sends what a killed coordinator could not', async ({ world, expect }) => {
  const site = await world.site({ '/': '<p>One.</p>' });
  const receiver = await serveReceiver(() => ({ status: 503 }));
  world.cleanups.push(receiver.close);
  const guide = guideFor(site);
  const settings = guide
    .block('ini')
    .replace('https://hooks.example/weft', receiver.url)
    .replace('whsec_YOURS', SECRET);
  world.write('.env', `${settings}WEFT_DELAY=0\n`);
  const stack = await Stack.of(world);
  const [coordinator] = await stack.up('coordinator');
  await until(() => site.count('/') > 1);
  site.routes['/'] = '<p>Two.</p>';
  await until(() => coordinator.stderr.includes('The webhook is behind by 1 change'));
  coordinator.kill('SIGKILL');
  await coordinator.ended;
  expect((await stack.cli('status')).stdout).toContain('The last try was answered with 503.');

  receiver.answer = () => ({ status: 200 });
  site.routes['/'] = '<p>Three.</p>';
  await stack.up('console');
  await until(() => receiver.taken.length === 2);
  expect(receiver.taken.map(({ diff }) => diff.split('\n').at(-2))).toEqual(['+Two.', '+Three.']);
  const [changes, sync] = guide.ofCompose;
  expect((await stack.cli(...changes)).stdout).toMatch(/- One.\n +\+ Two.\n.*\n +- Two.\n +\+ Three.\n$/);
  expect((await stack.cli(...sync)).stderr).toContain('1 added');
  expect(await stack.down()).toContain('console 0');
});
