// Checks the robots.txt parser against a public corpus, after `npm run build`:
//   node test/eval/robots.mjs FOLDER
// FOLDER holds the .textproto files of google/robotstxt-spec-test, or the .txt samples of crawler-commons.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { forbiddenBy, parseRobots } from '../../dist/libs/content/index.js';

/** Expectations that predate RFC 9309. Its section 2.2.2 compares both spellings of an octet as equal. */
const AGAINST_THE_RFC = new Set([
  'non-ascii-paths.textproto http://foo.bar/foo/bar/ツ',
  'non-ascii-paths.textproto http://foo.bar/foo/bar/baz',
]);

/** The samples come with no answers. These are model-labelled: agent, forbidden paths, allowed paths, delay, sitemaps. */
const WITH_BOM = ['weft', '/profile /a/output/print', '/', 0, 1];
const ANSWERS = {
  'astore.amazon.com-robots.txt': ['weft', '', '/', 5000, 0],
  'crawl-delay-group-merging.txt': ['mybot', '/private/', '/login/', 10_000, 0],
  'directive-typos-robots.txt': ['bot1', '/desallow/ /dissalow/', '/useragent/', 0, 0],
  'dos-line-endings.txt': ['weft', '', '/', 1000, 0],
  'extended-standard-robots.txt': ['bot1', '', '/', 0, 0],
  'extension-robots.txt': ['mybot', '/private/', '/secret/ /admin/', 0, 1],
  'extensions-group-merging.txt': ['mybot', '/private/ /login/', '/', 0, 0],
  'format-errors-robots.txt': ['bot1', '/whitespace-before-colon/ /no-colon/', '/no-colon-useragent/', 0, 1],
  'malformed-path.txt': ['weft', '/wiki/Wikipedia_talk:Mediation_Committee/', '/wiki/', 0, 0],
  'many-user-agents.txt': ['blowfish', '/', '/robots.txt', 0, 0],
  'merge-rules.txt': ['wget', '/tmp/bar', '/foo/bar /ckh/bar', 0, 0],
  'precedence-of-rules.txt': ['testy', '/foo /foo/baz', '/foo/bar /', 0, 0],
  'relative-sitemap-robots.txt': ['weft', '/files/', '/', 0, 1],
  'rfc9309-example-longest-match-robots.txt': ['foobot', '/example/page/disallowed.gif', '/example/page/', 0, 0],
  'rfc9309-example-rule-group-merging.txt': ['examplebot', '/foo /bar /baz', '/', 0, 0],
  'rfc9309-example-simple-robots.txt': ['weft', '/a.gif /example/', '/publications/a.gif /', 0, 0],
  'robots-with-utf16be-bom.txt': WITH_BOM,
  'robots-with-utf16le-bom.txt': WITH_BOM,
  'robots-with-utf8-bom.txt': WITH_BOM,
  'sitemap-robots-dedup.txt': ['weft', '', '/', 0, 1],
  'sitemap-robots.txt': ['weft', '', '/', 0, 2],
  'twitter.com-robots.txt': ['msnbot', '/a? /a/with_friends', '/a', 10_000, 0],
  'wildcards.txt': ['weft', '/gp/cart', '/gp/', 0, 8],
  'www.flot.com-robots.txt': ['weft', '/bitrix/', '/', 0, 1],
};

const SITE = 'http://example.com';
const STRING = /"(?:\\.|[^"\\])*"/g;
const counts = {};

function count(kind, isRight, what) {
  counts[kind] ??= { agree: 0, differ: 0 };
  counts[kind][isRight ? 'agree' : 'differ']++;
  if (!isRight) console.log(`${kind}: ${what}`);
}

/** The bytes of a protobuf text field, whose adjacent strings join. */
function field(text, name) {
  const strings = new RegExp(`${name}:((?:\\s*${STRING.source})+)`).exec(text)[1].match(STRING);
  const octets = strings
    .map((string) => string.slice(1, -1))
    .join('')
    .replace(/\\(?:x(..)|(.))/g, (_, hex, letter) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ({ n: '\n', r: '\r', t: '\t' }[letter] ?? letter),
    );
  return Buffer.from(octets, 'latin1');
}

function checkSpec(name, bytes) {
  const [, ...tests] = bytes.toString('latin1').split(/(?=\brobotstxt:)/);
  for (const test of tests) {
    for (const expectation of test.split(/(?=\btesturl:)/).slice(1)) {
      const url = field(expectation, 'testurl').toString();
      const agent = field(expectation, 'useragent').toString();
      const robots = parseRobots(field(test, 'robotstxt'), `${SITE}/robots.txt`, [agent.toLowerCase()]);
      const isForbidden = forbiddenBy(robots, new URL(url, SITE).href) !== undefined;
      const standard = AGAINST_THE_RFC.has(`${name} ${url}`) ? 'against the RFC' : 'standard';
      const kind = expectation.includes('GOOGLE_SPECIFIC') ? 'Google only' : standard;
      count(kind, isForbidden === /expected_outcome:\s*DISALLOWED/.test(expectation), `${name} ${url} ${agent}`);
    }
  }
}

function checkSample(name, bytes) {
  const [agent, forbidden, allowed, crawlDelayMs, sitemaps] = ANSWERS[name];
  const robots = parseRobots(bytes, `${SITE}/robots.txt`, [agent]);
  const verdicts = (paths) => (paths.match(/\S+/g) ?? []).map((path) => forbiddenBy(robots, SITE + path));
  const isRight =
    verdicts(forbidden).every(Boolean) &&
    !verdicts(allowed).some(Boolean) &&
    robots.crawlDelayMs === crawlDelayMs &&
    robots.sitemaps.length === sitemaps;
  count('sample', isRight, `${name} ${JSON.stringify(robots)}`);
}

const folder = process.argv[2];
if (!folder) {
  console.error('Usage: node test/eval/robots.mjs FOLDER');
  process.exit(2);
}
for (const path of readdirSync(folder, { recursive: true }).sort()) {
  const name = basename(path);
  if (name.endsWith('.textproto')) checkSpec(name, readFileSync(join(folder, path)));
  else if (name in ANSWERS) checkSample(name, readFileSync(join(folder, path)));
}
console.table(counts);
const judged = [counts.standard, counts.sample].filter(Boolean);
process.exitCode = judged.length > 0 && judged.every(({ differ }) => differ === 0) ? 0 : 1;
