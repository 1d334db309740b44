import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { redisProgram } from '../../libs/control/index.ts';
import { key } from '../support/cluster.ts';
import { tree } from '../support/site.ts';
import { until } from '../support/until.ts';
import { root, test } from '../support/world.ts';

test("the docs' redis-cli lines answer their questions", async ({ world }) => {
  const { client, url } = await world.redis();
  const site = await world.site({ ...tree(500, 500), '/1': { status: 500 } });
  world.start(`crawl ${site.url} --name docs --delay 200ms --retries 0 --workers 1 --no-index`);
  await until(() => client.hlen(key('docs', 'failed')));

  const cli = join(dirname(redisProgram()), basename(redisProgram()).replace('server', 'cli'));
  const blocks = readFileSync(join(root, 'docs/redis.md'), 'utf8').matchAll(/^(.*\?)\n\n```sh\n([^`]*)```/gm);
  const run = (lines) =>
    String(
      execFileSync('sh', [
        '-ec',
        lines.replaceAll('redis-cli', `${cli} -u ${url}`).replaceAll('site.example', site.host),
      ]),
    );
  expect(Object.fromEntries([...blocks].map(([, question, lines]) => [question, run(lines)]))).toEqual({
    'How far is it?': expect.stringMatching(/^running\n.*\bfetched\n[1-9]/s),
    'What waits for this host?': expect.stringMatching(
      new RegExp(`^${site.host}\\n\\d+\\n${site.origin}/\\d+\\t1\\t.*gapMs\\n200`, 's'),
    ),
    'Which workers are alive?': expect.stringContaining('"role":"worker"'),
    'What failed?': expect.stringContaining(`${site.origin}/1\n{"reason":"server-error"`),
  });
});
