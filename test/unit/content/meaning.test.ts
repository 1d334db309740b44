// What the text and the Markdown keep of a page. The markup is what the named tools write, cut down.
import { describe, expect, test } from 'vitest';
import { loadMarkdown, readArticle } from '../../../libs/content/article/index.ts';

const { readMarkdown } = await loadMarkdown();

const sentence = (topic) =>
  `This is about ${topic}, and it goes on for long enough to be read as a sentence of an article.`;
const prose = (...topics) => topics.map((topic) => `<p>${sentence(topic)}</p>`).join('');
const body = prose('a', 'b', 'c', 'd');
const read = (html) => readMarkdown(html, { url: 'http://a.test/' });
const textOf = (html) => readArticle(html).text;
const fraction = '<mfrac><mn>3</mn><mn>4</mn></mfrac>';

test.each([
  ['2<sup>16</sup>, x<sup>n+1</sup>, x<sup>2</sup>y', '2^16, x^(n+1), x^(2)y'],
  ['H<sub>2</sub>O, x<sub>max</sub>, 1<sup>st</sup>, A<sup>®</sup>', 'H₂O, x_max, 1st, A®'],
  ['In 1999<sup><a href=#n>2</a></sup>', 'In 1999[2]'],
  [`<math>${fraction}<msup><mi>x</mi><mn>2</mn></msup></math>`, '$\\frac{3}{4}x^{2}$'],
  [
    `<span class=katex><math><semantics>${fraction}<annotation encoding="application/x-tex">3 \\over 4</annotation></semantics></math><span aria-hidden=true>43</span></span>`,
    '$3 \\over 4$',
  ],
  ['<span class=MathJax_Preview>x2</span><script type="math/tex">x^2</script>', '$x^2$'],
  ['<script src=/mathjax.js></script>So \\(a_1\\), <code>\\(b\\)</code>', 'So $a_1$, \\(b\\)'],
  ['<pre><span class=linenos>1</span>mount\n<span class=linenos>2</span>42</pre>', 'mount\n42'],
])('the text of %s', (html, text) => expect(textOf(html)).toBe(text));

test.each([
  ['a formula of Sphinx', '<div class=math><span class=eqno>(1)</span>\\[a_1 % one\n+ b\\]</div>', '$$\na_1 + b\n$$'],
  ['a title in an attribute', '<pre data-title=a.py data-lang=py>b</pre>', 'a.py\n\n```py\nb\n```'],
  ['prices', '<p>$5 or $6<p>$7', '\\$5 or \\$6\n\n$7'],
  [
    'a listing of mkdocs-material',
    '<div class=language-py><table><tr><th colspan=2>a.py<tr><td class=linenos><pre>1\n2</pre><td><div><pre>if a:\n  b</pre></div></table></div>',
    'a.py\n\n```py\nif a:\n  b\n```',
  ],
  [
    'a listing with a row for each line',
    '<table><tr><td class=blob-num>1<td class=blob-code>if a:<tr><td class=blob-num>2<td class=blob-code>  b</table>',
    '```\nif a:\n  b\n```',
  ],
  [
    'tabs of VitePress',
    '<div class=tabs><input><label>npm</label><input><label>pnpm</label></div><div><div class=language-sh><span class=lang>sh</span><pre>a</pre><div class=line-numbers-wrapper>1</div></div><div>b</div></div>',
    '**npm**\n\n```sh\na\n```\n\n**pnpm**\n\nb',
  ],
  [
    'tabs within tabs',
    '<div role=tablist><button role=tab>A</button><button role=tab>B</button></div><div role=tabpanel><div role=tablist><button role=tab>C</button></div><div role=tabpanel>c</div></div><div role=tabpanel hidden>b</div>',
    '**A**\n\n**C**\n\nc\n\n**B**\n\nb',
  ],
  [
    'folded answers',
    '<details><summary>Why?</summary>So.</details><h3><button aria-controls=x>How?</button></h3><div id=x hidden>Thus.</div><button aria-expanded=false>When?</button><div style="display:none">Now.</div>',
    '**Why?**\n\nSo.\n\n### How?\n\nThus.\n\n**When?**\n\nNow.',
  ],
  [
    'admonitions',
    '<div class="admonition warning"><p class=admonition-title>Copy first<p>It wipes.</div><div class=note><h3>Note</h3>Slow.</div>',
    '> **Warning: Copy first**\n>\n> It wipes.\n\n> **Note**\n>\n> Slow.',
  ],
  [
    'tasks',
    '<ul><li><input type=checkbox checked> a<li><label><input type=checkbox></label> b</ul>',
    '- [x] a\n- [ ] b',
  ],
  ['a list beside its item', '<ul><li>a</li><ul><li>b</ul><li>c</ul><ul><li>d</ul>', '- a\n  - b\n- c\n\n+ d'],
  [
    'neighbours',
    '<kbd>Ctrl</kbd><kbd>C</kbd>!<a href=/>a</a> <b>b</b><b>c</b>',
    '`Ctrl` `C`\\![a](http://a.test/) **bc**',
  ],
  ['code after a bare URL', 'http://b.test/<code>&lt;img></code>', 'http://b.test/ `<img>`'],
  ['400 kB of white space', `<pre>a${' '.repeat(400_000)}b</pre>`, `\`\`\`\na${' '.repeat(400_000)}b\n\`\`\``],
])('the Markdown of %s', (_, html, markdown) => expect(read(`<main>${html}</main>`).markdown).toBe(markdown));

test('headings come with their anchors and lines', () => {
  const html =
    '<section id=s><span id=old></span><h1>A <i>a</i></h1><pre># no</pre><h2 id=b>B</h2><a name=c></a><h3>C</h3><h3>D</h3>';
  expect(read(html).headings).toEqual([
    { level: 1, text: 'A a', anchor: 's', line: 0 },
    { level: 2, text: 'B', anchor: 'b', line: 6 },
    { level: 3, text: 'C', anchor: 'c', line: 8 },
    { level: 3, text: 'D', anchor: null, line: 10 },
  ]);
});

describe('a main region', () => {
  const textWith = (html) => textOf(`<main><h1>Title</h1><div id=use><h2>Use</h2>${body}</div>${html}</main>`);

  test.each([
    `<div id=login><h2>Login</h2>${prose('Kept')}</div>`,
    `<div id=comments><h2>Comments</h2>${prose('Kept')}</div>`,
    '<section id=comments><h2>Comments</h2><pre>Kept</pre><button>Copy</button></section>',
    `<div class=related-work><h2>Related work</h2>${prose('Kept')}</div>`,
    '<section><h2>Models</h2><ul><li><a href=/a>Kept with all the others</a></ul></section>',
    '<aside><p class=sidebar-title>Kept<p>See <a href=/a>the other page</a></aside>',
  ])('keeps %s', (html) => expect(textWith(html)).toContain('Kept'));

  test.each([
    `<div class=ad>${prose('Gone')}</div>`,
    '<div class=share><h3>Gone</h3><a href=/a>Mail</a></div>',
    `<section id=comments><h2>Gone</h2><div class=comment>${prose('Gone')}</div>${prose('rules')}</section>`,
    `<div class=cookies>${prose('Gone')}<button>Accept</button></div>`,
  ])('loses %s', (html) => expect(textWith(html)).not.toContain('Gone'));
});

describe('an article', () => {
  const part = (html) => `<div><div><div class=text>${html}</div></div><aside>Gone</aside></div>`;

  test.each([
    [
      'in sidebars',
      `<div class=sidebar><div class=rail><h1>T</h1>${body}${prose('Kept')}</div></div><nav>Gone</nav><div>${sentence('us')}</div>`,
    ],
    [
      'in parts',
      `<div>${part(body.repeat(3))}<div class=ad>Gone</div>${part(prose('Kept', 'e')).replace('<div>', '<div class=last>')}</div>`,
    ],
    [
      'streamed',
      `<main><template id="B:0"></template><p>Gone</p><!--/$-->${body}</main><div hidden id="S:0"><p>Kept</div>`,
    ],
    ['hidden until shown', `<div>${prose('x', 'y')}</div><div style="visibility:hidden"><h2>Kept</h2>${body}</div>`],
    ['beside a longer consent dialog', `<div class=gdpr-modal>${prose('Gone').repeat(30)}</div><p>Kept`],
  ])('is found %s', (_, html) => {
    expect(textOf(html)).toContain('Kept');
    expect(textOf(html)).not.toContain('Gone');
  });

  const story = (html) => `<meta property=og:type content=article><article><h1>Title</h1>${html}</article>`;
  const card = `<div><h3><a href=/a>Another story</a></h3>${prose('another')}</div>`;

  test('that is a story loses what leads to others, and its headline opens only the Markdown', () => {
    const pointer = '<p>Read more: <a href=/a>The other story that we ran last week</a></p>';
    const html = story(
      `${body}${pointer}${card}${body}<h2>More</h2><p><a href=/b>A third</a><p>Sign up for our newsletter.`,
    );
    expect(textOf(html)).toBe(textOf(body + body));
    expect(read(html).markdown).toBe(`# Title\n\n${read(body + body).markdown}`);
  });

  test('that is a round-up of others keeps them', () => {
    expect(textOf(story(body + card.repeat(8))).match(/Another story/g)).toHaveLength(8);
  });
});
