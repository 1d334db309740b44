// The benchmark's real pages must keep every crawler on the machine.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { confine, findHtml, realPageWriter } from '../bench/harness/real-pages.mjs';

const OUTSIDE = 'http://127.3.0.2:4000';
const PAGE = `<!doctype html><head><base href="https://far.example/"><meta http-equiv=refresh content="0;url=//far.example">
<meta property="og:url" content="HTTPS://far.example/a"><style>p { background: url(//far.example/b.png) }</style></head>
<body class=wide><a HREF=http&#58;&#47;&#47;far.example/c>café</a><img srcset="//far.example/d 2x"><!-- http://far/e -->
<script>fetch("https:\\/\\/far.example\\/f")</script></body>`;

test('a real page names no host but the outside one', () => {
  const [before, after] = confine(PAGE, 10, OUTSIDE);
  expect(before).toMatch(/<body class=wide>$/);
  expect(after).toMatch(/^<a href="\/section-1\/article-1.html">café<\/a>/);
  expect(before + after).not.toMatch(/[/;]far|<base|refresh/);
});

test('a gzipped page inflates to the plain one', () => {
  const folder = mkdtempSync(join(tmpdir(), 'weft-pages-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['source.html', 'expected.html']) writeFileSync(join(folder, name), PAGE);
  const files = findHtml(folder, 's*.html');
  expect(files).toEqual([join(folder, 'source.html')]);
  const write = realPageWriter(files, 10, OUTSIDE);
  const plain = write(0, '<h1>Own</h1>', false).toString();
  expect(plain).toContain('<body class=wide><h1>Own</h1><a ');
  expect(gunzipSync(write(0, '<h1>Own</h1>', true)).toString()).toBe(plain);
});
