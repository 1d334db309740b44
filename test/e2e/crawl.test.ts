import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { descendants, digestOf, isAlive, warcRecords } from '../support/cluster.ts';
import { links, plain, redirect, tree, treePaths } from '../support/site.ts';
import { until } from '../support/until.ts';
import { jsonLines, test } from '../support/world.ts';

describe.concurrent('weft crawl', () => {
  test('stores each response as it came, and describes it', async ({ world }) => {
    const zipped = gzipSync('<title> Two \n words </title>');
    const pdf = Buffer.from('%PDF-1.4 <a href="/not-a-link">');
    const site = await world.site({
      '/': '<a href="/zipped">The  zipped one</a><a href="/file.pdf">f</a><a href="/moved">m</a><a href="/gone">g</a>',
      '/zipped': { headers: { 'content-encoding': 'gzip', 'content-type': 'text/html; charset=utf-8' }, body: zipped },
      '/file.pdf': { headers: { 'content-type': 'application/pdf' }, body: pdf },
      '/moved': redirect('/here', 301),
      '/here': links(),
    });
    const status = await world.crawl(site.url);
    expect(status).toMatchObject({
      name: site.host,
      state: 'finished',
      endedBy: 'complete',
      fetched: 6,
      answered4xx: 1,
    });
    expect(site.paths()).toEqual(['/', '/file.pdf', '/gone', '/here', '/moved', '/zipped']);
    expect(site.log[0]).toMatchObject({
      path: '/robots.txt',
      headers: { 'user-agent': expect.stringMatching(/^weft\/\d/) },
    });

    const pages = Object.fromEntries((await world.pages()).map((page) => [page.url.slice(site.origin.length), page]));
    expect(pages['/zipped']).toEqual({
      url: `${site.origin}/zipped`,
      status: 200,
      outcome: 'fetched',
      reason: null,
      title: 'Two words',
      depth: 1,
      seed: site.url,
      via: site.url,
      anchor: 'The zipped one',
      contentType: 'text/html',
      charset: 'utf-8',
      bytes: zipped.length,
      truncated: false,
      digest: digestOf(zipped),
      contentDigest: digestOf('<title> Two \n words </title>'),
      fetchedAt: expect.stringMatching(/^\d{4}-.*Z$/),
      ms: expect.any(Number),
      location: null,
      warc: {
        file: expect.stringMatching(/^warc\/.*\.warc\.gz$/),
        offset: expect.any(Number),
        length: expect.any(Number),
      },
    });
    expect(pages['/moved']).toMatchObject({ status: 301, location: `${site.origin}/here`, depth: 1 });
    expect(pages['/here']).toMatchObject({ depth: 1, via: `${site.origin}/moved` });
    expect(pages['/gone']).toMatchObject({ status: 404, outcome: 'fetched' });
    expect(pages['/file.pdf']).toMatchObject({ contentType: 'application/pdf', title: null });

    const records = await warcRecords(world.path('crawls', site.host));
    expect(records.map(({ type }) => type)).toEqual(['warcinfo', ...Array(7).fill(['request', 'response']).flat()]);
    for (const { url, warc, digest } of Object.values(pages)) {
      const record = records.find(({ file, offset }) => file === warc.file && offset === warc.offset);
      expect([record.type, record.url, digestOf(record.body)]).toEqual(['response', url, digest]);
    }
  });

  test('keeps its private Redis to itself, and leaves no process behind', async ({ world }) => {
    let release;
    const site = await world.site({ '/': () => new Promise((resolve) => (release = () => resolve(links()))) });
    const run = world.start(`crawl ${site.url} --delay 0 --workers 2 --compress none --name own --log-format text`);
    await until(() => release);
    const socket = /redis-cli -s (\S+)/.exec(run.stderr)[1];
    expect(statSync(dirname(socket)).mode & 0o077).toBe(0);
    const family = descendants(run.pid);
    expect((await world.run(`crawl ${site.url} --name own`)).stderr).toMatch(/^weft: Another weft crawl is running/);
    release();
    expect((await run.ended).code).toBe(0);
    expect(run.stderr).toMatch(/own is finished, after .*\n {2}fetched {2}1 .*The pages are in .*crawls\/own\./s);
    expect(family.filter(isAlive)).toEqual([]);
    expect(existsSync(dirname(socket))).toBe(false);
    expect((await warcRecords(world.path('crawls/own'))).at(-1).file).toMatch(/\.warc$/);
    expect((await world.ok('list')).stdout).toBe('own\n');
    expect(jsonLines((await world.ok('search own links --json')).stdout)).toMatchObject([{ url: site.url }]);
  });

  test('gives every link that it refuses a reason, and counts it once', async ({ world }) => {
    const other = await world.site({ '*': links() });
    const site = await world.site({
      '/robots.txt': plain('User-agent: *\nDisallow: /docs/private'),
      '/docs': links(
        '/docs/a',
        '/docs-old',
        '/docs/x.pdf',
        '/docs/private',
        'ftp://files.test/',
        other.url,
        '/docs/a/b/a/b/a/b/a/b',
      ),
      '/docs/a': links('/docs/deep', '/docs-old', '/docs'),
      '/docs/deep': links('/docs/too-deep', '/docs/a'),
    });
    const status = await world.crawl(`${site.origin}/docs --scope prefix --exclude *.pdf --max-depth 2`);
    expect(site.paths()).toEqual(['/docs', '/docs/a', '/docs/deep']);
    expect(other.log).toEqual([]);
    const reasons = { 'out-of-scope': 2, excluded: 1, robots: 1, scheme: 1, 'repeating-segments': 1, 'max-depth': 1 };
    expect(status).toMatchObject({ fetched: 3, skipped: 7, reasons: { skipped: reasons } });
    const skipped = (await world.pages('--skipped')).filter(({ outcome }) => outcome === 'skipped');
    expect(skipped.map(({ reason }) => reason).sort()).toEqual(
      Object.entries(reasons)
        .flatMap(([reason, count]) => Array(count).fill(reason))
        .sort(),
    );
  });

  test('ends at a limit, and goes on when it is raised', async ({ world }) => {
    const site = await world.site(tree(60));
    expect(await world.crawl(`${site.url} --max-pages 25`)).toMatchObject({
      endedBy: 'max-pages',
      fetched: 25,
      queued: 35,
    });
    expect(site.paths()).toHaveLength(25);
    const timed = await world.crawl('--max-pages none --max-time 3s --delay 200ms');
    expect(timed).toMatchObject({ state: 'finished', endedBy: 'max-time' });
    expect(await world.crawl('--max-time none')).toMatchObject({ endedBy: 'complete', fetched: 60 });
    expect(site.paths()).toEqual(treePaths(60));
  });

  test('takes flags over variables over .env over the crawl file', async ({ world }) => {
    const site = await world.site(tree(20));
    world.write(
      'job.yaml',
      `seeds: [${site.url}]\nname: job-{date}\nmaxPages: 2\nretries: 7\ntimeout: 7s\nuserAgent: file/1\n`,
    );
    world.write(
      '.env',
      '\ufeffWEFT_MAX_PAGES=3\r\nWEFT_RETRIES=8\r\nWEFT_TIMEOUT=\r\nWEFT_USER_AGENT=["env (one)"]\r\n',
    );
    const status = await world.crawl('--config job.yaml --max-pages 5', {
      env: { WEFT_MAX_PAGES: '4', WEFT_RETRIES: '9' },
    });
    expect(status).toMatchObject({ name: expect.stringMatching(/^job-\d{4}-\d\d-\d\d$/), fetched: 5 });
    expect(site.log[0].headers['user-agent']).toBe('env (one)');
    const stored = world.read('crawls', status.name, 'crawl.yaml');
    for (const line of ['maxPages: 5', 'retries: 9', 'timeout: 7s']) expect(stored).toContain(line);
  });

  test('reads a seed list from standard input, and reports the line that is no URL', async ({ world }) => {
    const [one, two] = [await world.site({ '/': links() }), await world.site({ '/': links() })];
    const input = `# sites\r\n${one.host}:${one.port}\r\nnot a url\r\n"${two.url}"\r\n`;
    const { stderr } = await world.ok('crawl --seeds-file - --delay 0 --no-index', { input });
    expect([one.paths(), two.paths()]).toEqual([['/'], ['/']]);
    expect(jsonLines(stderr).filter(({ level }) => level === 40)).toMatchObject([{ line: 3 }]);
  });
});
