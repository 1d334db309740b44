// Whatever a page holds, parsers read its Markdown back as the same text, with no markup that the page lacked.

import { load } from 'cheerio';
import { HtmlRenderer, Parser } from 'commonmark';
import { escapeAttribute, escapeText } from 'entities/escape';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { loadMarkdown } from '../../../libs/content/article/index.ts';

const { readMarkdown } = await loadMarkdown();
const RUNS = { seed: Number(process.env.SEED ?? 16), numRuns: Number(process.env.RUNS ?? 500) };

const SIGNS = [...'`*_~[]()<>!\\&#|$-+=:."€。字aб1 \n\t\u00a0😀'];
const PHRASES = [
  '``',
  '```',
  '**',
  '1. ',
  '---',
  '](x)',
  ']: x',
  '&lt;',
  '<img src=x onerror=y>',
  'word',
  'http://b.test/',
];
const words = fc.string({ unit: fc.constantFrom(...SIGNS, ...PHRASES), maxLength: 4 });

const some = (arbitrary) => fc.array(arbitrary, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
const inside = (tags, content) =>
  fc.tuple(fc.constantFrom(...tags), content).map(([tag, html]) => `<${tag}>${html}</${tag.split(' ')[0]}>`);

function pages({ styles, hasTables }) {
  const text = words.map(escapeText);
  const { page } = fc.letrec((tie) => {
    const [inline, blocks] = [some(tie('inline')), some(tie('block'))];
    const row = inside(
      ['tr'],
      fc.tuple(inside(['td'], inline), inside(['td'], inline)).map((cells) => cells.join('')),
    );
    return {
      inline: fc.oneof(
        { maxDepth: 4 },
        text,
        inside(['code', 'kbd'], text),
        inside([...styles, 'span'], inline),
        inside(styles, inline),
        inside(['a href="/x_(1)?a=`&amp;lt;"'], some(fc.oneof(text, inside(['code', ...styles], text)))),
        fc.oneof(
          fc.constant('<br>'),
          words.map((alt) => `<img src="/i" alt="${escapeAttribute(alt)}">`),
        ),
      ),
      block: fc.oneof(
        { maxDepth: 3 },
        inside(['p', 'h2', 'div'], inline),
        inside(['p'], inline),
        inside(['pre'], text),
        inside(['blockquote'], blocks),
        inside(['ul', 'ol', 'ol start=7'], some(inside(['li'], fc.oneof(inline, blocks)))),
        hasTables ? inside(['table'], some(row)) : fc.constant('<hr>'),
      ),
      page: blocks,
    };
  });
  return page;
}

/** Each character that is not white space, with the kinds of markup that it stands in. */
function charactersOf(html) {
  const found = [];
  function walk(node, around) {
    if (node.type === 'text') {
      for (const char of node.data.replace(/\s/g, '')) found.push({ char, around });
      return;
    }
    if (node.name === 'img') found.push({ char: `image ${Object.keys(node.attribs).sort()}`, around });
    const kind = { b: 'strong', i: 'em', s: 'del', kbd: 'code', pre: 'code' }[node.name] ?? node.name;
    for (const child of node.children) walk(child, [...around, kind]);
  }
  walk(load(html)('body')[0], []);
  return found;
}

const KEPT = ['li', 'ol', 'ul', 'blockquote', 'h2', 'del', 'a'];
/** Markdown cannot write these everywhere. */
const OPTIONAL = ['strong', 'em', 'code'];

function expectSameMeaning(html, render) {
  const { markdown } = readMarkdown(`<main>${html}</main>`, { url: 'http://a.test/' }, { select: 'main' });
  const [page, read] = [charactersOf(html), charactersOf(render(markdown))];
  const chars = (found) => found.map(({ char }) => char).join('');
  expect(chars(read), markdown).toBe(chars(page));
  const kept = ({ around }) => KEPT.filter((kind) => around.includes(kind)).join();
  expect(read.map(kept), markdown).toEqual(page.map(kept));
  const added = read.flatMap(({ around }, at) =>
    OPTIONAL.filter((kind) => around.includes(kind) && !page[at].around.includes(kind)),
  );
  expect(added, markdown).toEqual([]);
}

const commonMark = (markdown) => new HtmlRenderer().render(new Parser().parse(markdown));
const markdownIt = new MarkdownIt({ html: true });

test('CommonMark reads back what the page said', () => {
  const arbitrary = pages({ styles: ['b', 'i'], hasTables: false });
  fc.assert(
    fc.property(arbitrary, (html) => expectSameMeaning(html, commonMark)),
    RUNS,
  );
}, 600_000);

test('so does a parser with tables and strikethrough', () => {
  const arbitrary = pages({ styles: ['b', 'i', 'del'], hasTables: true });
  fc.assert(
    fc.property(arbitrary, (html) => expectSameMeaning(html, (markdown) => markdownIt.render(markdown))),
    RUNS,
  );
}, 600_000);

test('a formula lets no tag, link or code through a parser that knows no formulas', () => {
  const formula = fc
    .tuple(fc.constantFrom('', '; mode=display'), some(words))
    .map(([mode, tex]) => `<script type="math/tex${mode}">${tex}</script>`);
  const html = some(fc.oneof(formula, words.map(escapeText), fc.constant('<code>&lt;img src=x onerror=y></code>')));
  fc.assert(
    fc.property(html, (page) => {
      const { markdown } = readMarkdown(page, { url: 'http://a.test/' });
      expect(commonMark(markdown), markdown).not.toMatch(/<(?!\/?(?:p|em|strong|code|br \/)>)/);
    }),
    RUNS,
  );
});
