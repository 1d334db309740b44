import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readHtml } from '../../../libs/content/index.ts';
import { openContent } from '../../../libs/content/readers/index.ts';
import { readWithParse5 } from '../../eval/parse5-oracle.mjs';

const url = 'http://site.example/dir/page';
const tags = (names) => names.split(' ').flatMap((name) => [`<${name}>`, `</${name}>`]);

// Each § becomes a number of its own, so that no link can stand in for another.
const LINKS = ['<a href=§>', '<A HREF="§">', "<a title='>' href = '§' href=no>", '<area href=§ />', '<a/href=§>'];
const SYNTAX = [
  ...[
    '<',
    '>',
    '</',
    '/',
    '/>',
    '=',
    '"',
    "'",
    ' ',
    '\n',
    '\r',
    '\f',
    '\0',
    '-',
    '!',
    'é',
    'x',
    '<a ',
    '<a href=',
    ' href=§',
  ],
  ...['<!--', '-->', '--!>', '<!-->', '<!--->', '<!', '<?', '<!doctype ', '<![CDATA[', ']]>', '</>', '</a '],
  ...['&amp;', '&amp', '&copy=', '&#x2f;', '&#0;', '&notit;', '<base href=/§/>', '<link rel="x NEXT" href=§>'],
];
const RAW_TEXT = [
  ...tags('script SCRIPT style title textarea xmp noembed noframes noscript template'),
  ...['<iframe src=§>', '</iframe>', '<script/>', '</script ', '</scripty>', '<script ', '</title/'],
];
const SCRIPTS = [
  '<script>',
  '</script>',
  '<script ',
  '</script',
  '<!--',
  '<!-',
  '-->',
  '-',
  '>',
  '<',
  ' ',
  '<plaintext>',
];
const FOREIGN = [
  ...tags('svg svg math g foreignObject desc mi annotation-xml style title script p div span template'),
  ...[
    '<svg/>',
    '<style/>',
    '<title/>',
    '<annotation-xml encoding=TEXT/HTML>',
    '<font>',
    '<font size=1>',
    '<br>',
    '</br>',
  ],
  ...['<![CDATA[>', ']]>', '<area href=§>', '<area href=§>', '<area href=§>', '<iframe src=§></iframe>', 'x'],
];
const BEFORE_FRAMES = [...tags('head body html p'), ' ', 'x', '<input type=hidden>', '<input>', '<img>', '<!-- -->'];
const FRAMES = [
  ...tags('frameset frameset noframes head body html p title'),
  ...['<frame src=§>', '<frame src=§>', ' ', 'x', '<input type=hidden>', '<img>', '<!-- -->', '<area href=§>'],
];

const soup = (pieces, maxLength = 30) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));

/** Elements that nest properly, in any order, with links at every level. */
const { nested } = fc.letrec((tie) => ({
  nested: fc
    .array(fc.oneof({ maxDepth: 5, depthSize: 'large' }, tie('leaf'), tie('element'), tie('element')), { maxLength: 3 })
    .map((parts) => parts.join('')),
  leaf: fc.constantFrom('<a href=§>x</a>', '<a href=§>x</a>', '<![CDATA[><a href=§></a>]]>', '<path/>', 'x', '<br>'),
  element: fc
    .tuple(
      fc.constantFrom(...'svg svg math g foreignObject mi div b span style title template noscript ul li'.split(' ')),
      tie('nested'),
    )
    .map(([name, content]) => `<${name}>${content}</${name}>`),
}));

test.each([
  ['tags, attributes, comments and entities', soup([...LINKS, ...LINKS, ...SYNTAX])],
  ['raw text, noscript and templates', soup([...LINKS, ...LINKS, ...SYNTAX, ...RAW_TEXT])],
  ['script escapes', soup([...SCRIPTS, '<a href=§>']).map((page) => `<script>${page}`)],
  ['misnested SVG and MathML', soup(FOREIGN)],
  ['nested SVG, MathML and HTML', nested],
  ['framesets', fc.tuple(soup(BEFORE_FRAMES, 4), soup(FRAMES)).map((parts) => parts.join('<frameset>'))],
])("the links and title are those of parse5's tree: %s", (_, pages) => {
  fc.assert(
    fc.property(pages, (page) => {
      let count = 0;
      const html = page.replaceAll('§', () => `${count++}`);
      const { title, links } = readHtml(Buffer.from(html), {
        url,
        contentType: 'text/html; charset=utf-8',
        agents: [],
      });
      expect({ title, urls: links.map((link) => link.url) }).toEqual(readWithParse5(html, url));
    }),
    { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 3000) },
  );
});

const AROUND = [
  ...tags('a div p b table td li'),
  '<a href=§>',
  '<a href=§>',
  '<b x="<a href=§>" y>',
  'x',
  '<frameset>',
];

test('a page that is skimmed reads as it does in full, as it is for its assets', () => {
  fc.assert(
    fc.property(soup([...AROUND, ...AROUND, ...FOREIGN]), (page) => {
      let count = 0;
      const body = Buffer.from(page.replaceAll('§', () => `${count++}`));
      const read = (assets) => readHtml(body, { url, contentType: 'text/html', agents: [], assets });
      expect(read(false)).toEqual(read(true));
    }),
    { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 3000) },
  );
});

test.each([
  ['text/html', soup([...LINKS, ...LINKS, ...SYNTAX, ...RAW_TEXT])],
  ['text/html', soup([...AROUND, ...AROUND, ...FOREIGN, ...FRAMES])],
  ['text/html', nested],
  ['application/xhtml+xml', soup([...LINKS, ...LINKS, ...RAW_TEXT, ...FOREIGN])],
])('the links that are gathered with the main text are those of a pass of their own: %s %#', (contentType, pages) =>
  fc.assert(
    fc.asyncProperty(pages, async (page) => {
      let count = 0;
      const body = Buffer.from(page.replaceAll('§', () => `${count++}`));
      const headers = new Map([['content-type', [`${contentType}; charset=utf-8`]]]);
      const content = await openContent({ record: { url, contentType, title: null }, headers, body });
      content.article();
      const urlsOf = (options) => content.links(options).map((link) => link.url);
      expect(urlsOf({ urlsOnly: true })).toEqual(urlsOf());
    }),
    { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 1000) },
  ),
);
