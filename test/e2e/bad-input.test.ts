import { mkdirSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { COMMANDS } from '../../apps/cli/definitions/index.ts';
import { freePort } from '../support/redis.ts';
import { links, plain } from '../support/site.ts';
import { test } from '../support/world.ts';

/** The last line names the cause, and all before it are log lines. */
function expectRefusal({ code, stderr, stdout }, exitCode, cause) {
  const lines = stderr.trimEnd().split('\n');
  expect(lines.pop()).toMatch(new RegExp(`^weft: .*${cause}`));
  expect([code, stdout, lines.filter((line) => !line.startsWith('{'))]).toEqual([exitCode, '', []]);
}

describe.concurrent('bad input gets one line', () => {
  test.for([
    ['crawl', 2, 'Give a URL'],
    ['crawl http://[nope', 2, 'is not a URL'],
    ['crawl 127.0.0.1 --max-page 3', 2, "unknown option '--max-page'.*--max-pages"],
    ['crawl 127.0.0.1 --delay 5', 2, '--delay: "5" is not a duration'],
    ['crawl 127.0.0.1 --name ../up', 2, "not a crawl's name"],
    ['crawl --seeds-file missing.txt', 2, 'Cannot read the seed list missing.txt'],
    ['crawl 127.0.0.1 --data /dev/null/crawls', 1, 'Cannot write to /dev/null/crawls'],
    ['coordinator 127.0.0.1', 2, 'needs a shared Redis'],
    ['export', 1, 'There is no crawl in ./crawls'],
  ])('weft %s', async ([command, code, cause], { world }) => {
    expectRefusal(await world.run(command), code, cause);
  });

  test('for a Redis that is unreachable or may evict keys', async ({ world }) => {
    const away = `redis://:secret@127.0.0.1:${await freePort()}`;
    const unreachable = await world.run(`worker --redis ${away}`);
    expectRefusal(unreachable, 1, 'Cannot reach Redis at redis://127.0.0.1:\\d+ \\(ECONNREFUSED\\)');
    expect(unreachable.stderr).not.toContain('secret');
    await world.redis(['--maxmemory-policy', 'allkeys-lru']);
    expectRefusal(await world.run('coordinator 127.0.0.1'), 1, 'may evict keys.*maxmemory-policy noeviction');
  });

  test('for a folder that holds something else, or a newer format', async ({ world }) => {
    mkdirSync(world.path('crawls/notes'), { recursive: true });
    world.write('crawls/notes/mine.txt', 'mine');
    expectRefusal(await world.run('crawl 127.0.0.1 --name notes'), 1, 'holds files that are not a crawl');
    world.write('crawls/notes/weft.json', '{"format":99,"id":"a"}');
    expectRefusal(await world.run('export notes'), 1, 'folder format 99');
    const { client } = await world.redis();
    await client.hset('weft:{newer}:crawl', { id: 'a', format: 99, state: 'running' });
    expectRefusal(await world.run('worker newer'), 1, 'Redis format 99');
  });

  test('for a seed that is forbidden or cannot be reached', async ({ world }) => {
    const forbidding = await world.site({ '/robots.txt': plain('User-agent: *\nDisallow: /'), '/': links() });
    expectRefusal(
      await world.run(`crawl ${forbidding.url} --no-index`),
      1,
      'No seed could be fetched.*robots.txt forbids it',
    );
    const dead = await world.site({});
    await dead.close();
    expectRefusal(
      await world.run(`crawl ${dead.url} --no-index --retries 0`),
      1,
      'No seed could be fetched.*connection-failed',
    );
  });
});

test("every command's help has examples of that command", async ({ world }) => {
  for (const { usage, examples } of COMMANDS) expect(examples.join('\n')).toContain(`weft ${usage.split(' ')[0]}`);
  expect((await world.ok('coordinator --help')).stdout).toMatch(/--max-pages <N>.*Examples:\n {2}weft coordinator /s);
});
