// Holds the manual to the code. UPDATE_DOCS=1 rewrites its generated tables.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../apps/cli/definitions/index.ts';
import { CRAWL_OPTIONS, flagOf, MACHINE_OPTIONS } from '../../libs/config/index.ts';
import { KEY_NAMES } from '../../libs/frontier/keys.ts';
import { FAIL_REASONS, SKIP_REASONS } from '../../libs/model/index.ts';

const read = (path) => readFileSync(path, 'utf8');
const pages = readdirSync('docs', { recursive: true }).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const optionTable = (options) =>
  table(
    ['flag', 'default', 'meaning'],
    Object.entries(options)
      .filter(([key]) => key !== 'seeds')
      .map(([key, option]) => [
        `\`${[flagOf(key), option.value].join(' ').trim()}\``,
        option.value && option.default !== undefined ? `\`${option.default}\`` : '',
        option.help.replace(/--[a-z-]+/g, '`$&`') + (option.repeatable ? ' Repeatable.' : ''),
      ]),
  );

const reasonTable = (reasons) =>
  table(
    ['reason', 'meaning'],
    Object.entries(reasons).map(([reason, meaning]) => [`\`${reason}\``, meaning.replace(/--[a-z-]+/g, '`$&`')]),
  );

test.each([
  ['crawl-options', 'docs/options.md', optionTable(CRAWL_OPTIONS)],
  ['machine-options', 'docs/options.md', optionTable(MACHINE_OPTIONS)],
  ['skip-reasons', 'docs/crawling.md', reasonTable(SKIP_REASONS)],
  ['fail-reasons', 'docs/crawling.md', reasonTable(FAIL_REASONS)],
])('the table of %s is that of the code', (marker, path, wanted) => {
  const place = new RegExp(`(?<=<!-- ${marker} -->\n\n).*?(?=\n\n<!-- end -->)`, 's');
  if (process.env.UPDATE_DOCS)
    writeFileSync(
      path,
      read(path).replace(place, () => wanted),
    );
  expect(place.exec(read(path))?.[0]).toBe(wanted);
});

test('every Redis key and every command is described', () => {
  const [keys, usage] = [read('docs/redis.md'), read('docs/commands.md')];
  expect(Object.values(KEY_NAMES).filter((key) => !keys.includes(`\`${key}`))).toEqual([]);
  const names = COMMANDS.map((command) => command.usage.split(' ')[0]);
  expect(names.filter((name) => !usage.includes(`\`weft ${name}`))).toEqual([]);
});

const anchorsOf = (path) =>
  [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(['README.md', ...pages])('the links of %s lead somewhere', (page) => {
  const prose = read(page).replace(/```.*?```|`.*?`/gs, '');
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('the architecture names only files that exist', () => {
  const text = read('docs/architecture.md');
  const paths = [...text.matchAll(/`((?!libs|scripts)[a-z]+\/[\w/-]+\.(?:ts|lua))`/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter((path) => !existsSync(`libs/${path}`))).toEqual([]);
});
