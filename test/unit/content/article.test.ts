import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadMarkdown, readArticle } from '../../../libs/content/article/index.ts';

const { readMarkdown } = await loadMarkdown();

const sentence = (topic) =>
  `This is about ${topic}, and it goes on for long enough to be read as a sentence of an article.`;
const lines = (...topics) => topics.map(sentence).join('\n');
const prose = (...topics) => topics.map((topic) => `<p>${sentence(topic)}</p>`).join('');
const links = (length) => Array.from({ length }, (_, n) => `<li><a href="/${n}">Link number ${n}</a>`).join('');
const [story, told] = [prose('a', 'b', 'c', 'd'), lines('a', 'b', 'c', 'd')];
const textOf = (html) => readArticle(html).text;

describe('the main text', () => {
  test.each([
    ['landmarks', `<header>Site</header><nav>Menu</nav><article>${story}</article><footer>${prose('law')}</footer>`],
    ['no names at all', `<div><ul>${links(30)}</ul></div><div>${story}</div><div>(c) Site</div>`],
    ['a layout table', `<table><tr><td><ul>${links(9)}</ul><td>${story}<tr><td>(c) Site</table>`],
    ['longer comments', `<div>${story}</div><div id=comments><div class=comment>${story.repeat(5)}</div></div>`],
    [
      'a misnamed wrapper',
      `<div class="page sidebar-left"><div>${story}</div><div class=sidebar>${prose('us')}</div></div>`,
    ],
    ['a script that writes a script', `<script><!-- write('<script></script>No') --></script>${story}`],
    ['a body hidden until scripts run', `<p>Loading</p><div hidden><div>${story}</div></div>`],
    [
      'clutter inside',
      `<div>${prose('a', 'b')}<div class=adSlot>Buy</div><div><a href=x>More</a></div>${prose('c', 'd')}</div>`,
    ],
    [
      'a body in parts',
      `<div><div class=part>${prose('a', 'b', 'c')}</div><div class=ad>Buy</div><div class=part>${prose('d')}</div></div>`,
    ],
    [
      'what is not shown',
      `<title>T</title><div class=permalink>${story}<script>x()</script><p style="display: none">No<svg><text>No</svg></div>`,
    ],
  ])('is found with %s', (_, html) => expect(textOf(html)).toBe(told));

  test('opens with the words under a headline that stands before the main region', () => {
    const opening = `<h1>Harbour</h1>${prose('us')}<div class=share>Share</div>`;
    const rest = `<div><ul>${links(5)}</ul></div><main>${story}</main><div>${prose('law')}</div>`;
    expect(textOf(`<div>${opening}</div>${rest}`)).toBe(`Harbour\n${sentence('us')}\n${told}`);
    expect(textOf(`<header>${opening}</header>${rest}`)).toBe(told);
    expect(textOf(`<div><h1>Harbour</h1><p>Since 1820</p></div>${rest}`)).toBe(told);
  });

  test('keeps a row that unfolds, and not the button of a menu', () => {
    const row = '<button aria-expanded=false>GET <div><a href="#/tides">/tides</a></div></button>';
    expect(textOf(`<main>${story}${row}<button aria-expanded=false>Menu</button></main>`)).toBe(`${told}\nGET /tides`);
  });

  test('of a manual keeps short sections, notes, code and subjects that sound like furniture', () => {
    const html = `<nav><ul>${links(20)}</ul></nav><div role=main><h1>Syntax<a href="#top">¶</a></h1><p>In short.
      <section id=comments><h2>Comments</h2>${story.repeat(3)}<div class=sidebar>${prose('a note')}</div>
      <pre>a = 1  <span class=comment># one</span>\nb = 2</pre><table><tr><td>x<td>y</table></section></div>`;
    const expected = [
      'Syntax',
      'In short.',
      'Comments',
      told,
      told,
      told,
      sentence('a note'),
      'a = 1 # one',
      'b = 2',
      'x y',
    ];
    expect(textOf(html)).toBe(expected.join('\n'));
  });

  test('of an index is its links, however wordy the footer', () => {
    const html = `<nav>Menu</nav><h1>Index</h1><ul>${links(2)}</ul><footer>${prose('law')}</footer>`;
    expect(textOf(html)).toBe('Index\nLink number 0\nLink number 1');
    expect(textOf(`<div>${story}</div><div><ul>${links(400)}</ul></div>`)).toContain('Link number 399');
  });

  test('of a short page is all that is not furniture', () => {
    expect(textOf('<nav>Menu</nav><h1>Hi</h1>Caf&eacute; &amp;<br>bar')).toBe('Hi\nCafé &\nbar');
    expect(textOf(`<ul>${links(9)}</ul><article><p>Back soon.</article>`)).toBe('Back soon.');
    expect(readArticle('')).toEqual({ text: '', lang: null, description: null });
  });

  test('weighs Chinese by what it says, and leaves out ruby', () => {
    const line = '防火墙是一种过滤网络数据包的设备，只允许符合预定条件的数据通过。';
    const html = `<div>Home, News and Contact</div><div>${`<p>${line}`.repeat(3)}<p><ruby>墙<rt>qiang</ruby></div>`;
    expect(readArticle(html)).toMatchObject({ text: `${line}\n${line}\n${line}\n墙`, lang: 'zh' });
  });
});

test.each([
  ['<html lang="zh_hant-tw">', 'zh-Hant-TW'],
  ['<html lang="en"><main lang="fr">Bonjour</main>', 'fr'],
  ['<html lang="{{lang}}"><meta http-equiv="Content-Language" content="de, en">', 'de'],
  ['<p>これは日本語の文章です。', 'ja'],
  ['<p>Apache 웹서버 문서입니다', 'ko'],
  ['<p>Это русский или нет', null],
])('the language of %s is %s', (html, lang) => expect(readArticle(html).lang).toBe(lang));

test('the description comes from the markup', () => {
  const shared = '<meta property="og:description" content="Shared">';
  expect(readArticle(`${shared}<META NAME=Description content=" A &amp;\n B">`).description).toBe('A & B');
  expect(readArticle(shared).description).toBe('Shared');
});

describe('Markdown', () => {
  const markdownOf = (html, selectors) => readMarkdown(html, { url: 'http://a.test/d/page' }, selectors).markdown;

  test.each([
    ['<h2>A<br>b</h2><p><b>c</b> <i>d</i> <s>e</s> <code>f_<b>g</b></code>', '## A b\n\n**c** *d* ~~e~~ `f_g`'],
    ['<b>a&nbsp;&nbsp; \u2003b</b>', '**a b**'],
    ['<ol start=3><li>a<ul><li>b</ul><li>c</ol>', '3. a\n   - b\n4. c'],
    ['<pre class=language-js>\na &lt; b<br>  ```\n</pre>', '````js\na < b\n  ```\n````'],
    ['<table><tr><td><p>a<p>b<td>c|d<tr><td colspan=2>e</table>', '| a b | c\\|d |\n| --- | --- |\n| e |  |'],
    ['<table><tr><th rowspan=2>a<th>b<tr><td>c<td>d</table>', '| a | b |  |\n| --- | --- | --- |\n|  | c | d |'],
    ['<table><tr><td><h1>Layout</h1><td>b</table>', '# Layout\n\nb'],
    [
      '<base href=/b/><a href="x (1)#y">a</a> <img src=i.png alt=I>',
      '[a](http://a.test/b/x%20%281%29#y) ![I](http://a.test/b/i.png)',
    ],
    ['<a href="javascript:x()">a</a><img src="data:,"> &lt;script&gt; &amp;lt; \u001b[2J', 'a \\<script> \\&lt; \\[2J'],
    ['<p>&lt;<span>b&gt;</span></p><a href=x><h3>Card</h3></a>', '\\<b>\n\n[Card](http://a.test/d/x)'],
  ])('of %s', (html, markdown) => expect(markdownOf(html)).toBe(markdown));

  test('starts with the headline that stands above the article', () => {
    const html = `<div><h1>Title</h1></div><div><ul>${links(9)}</ul></div><div>${story}</div>`;
    expect(markdownOf(html)).toBe(`# Title\n\n${told.replaceAll('\n', '\n\n')}`);
  });

  test('follows selectors, and falls back where select matches nothing', () => {
    const html = `<body class=b><nav class=x>One <i>no</i><p class=x>Two</nav><div id=s>${story}</div><p>Rest`;
    expect(markdownOf(html, { select: 'html > body.b .x', remove: ['i'] })).toBe('One\n\nTwo');
    expect(markdownOf(html, { remove: ['#s'] })).toBe('Rest');
    expect(markdownOf(html, { select: '.none' })).toBe(markdownOf(html));
  });
});

describe('hostile pages', () => {
  const options = { remove: ['.x'] };
  const source = { url: 'http://a.test/' };

  test.each(['<div>', '<b>', '<ul><li>', '<table><tr><td>', '<blockquote>', '<span></i>'])(
    '%s nested 5,000 deep',
    (tag) => {
      const html = `${tag.repeat(5000)}<script>no</script>deep`;
      expect(textOf(html)).toBe('deep');
      expect(readMarkdown(html, source, options).markdown).toMatch(/deep/);
    },
  );

  test('any soup of tags gives tidy lines', () => {
    const tags = 'p div a li ul table tr td pre svg nav main h1 br body select aside'.split(' ');
    const pieces = [
      ...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`, `<${tag}/>`]),
      '<a href=x>',
      'word',
      ' ',
      '\n',
      '\u001b',
      '&#0;',
      '<',
      '<!--',
    ];
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 60, size: 'max' }), (html) => {
        const unindented = html.includes('<pre') ? textOf(html).replace(/^ +(?=\S)/gm, '') : textOf(html);
        expect(unindented).not.toMatch(/^\s|\s$|\s\s|[^\P{Cc}\n]/u);
        expect(readMarkdown(html, source, options).markdown).not.toMatch(/[^\P{Cc}\n\t]/u);
      }),
    );
  });
});

test('the main text keeps the indentation of code, and of nothing else', () => {
  const code = 'if heron:\n\t<b>wait</b>()\n    fish( 1,   2 )';
  expect(textOf(`<article>${story}<pre>${code}</pre>\n   <p>\n   ${sentence('e')}</p></article>`)).toBe(
    `${told}\nif heron:\n    wait()\n    fish( 1, 2 )\n${sentence('e')}`,
  );
});
