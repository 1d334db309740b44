import { expect, test } from 'vitest';
import { readHtml } from '../../../libs/content/index.ts';

const page = { url: 'https://site.example/', contentType: 'text/html', agents: [] };
const cautionIn = (html) => readHtml(Buffer.from(html), page).links[0].caution?.kind;

test.each([
  ['data-method="delete"', 'method'],
  ['DATA-TURBO-METHOD=POST data-turbo-confirm="Sure?"', 'method'],
  ['hx-delete="/x"', 'method'],
  ['onclick="event.preventDefault(); form.submit();"', 'method'],
  ['data-confirm="Sure?"', 'confirm'],
  ['data-method="get" data-confirm', 'confirm'],
  ['onclick="return window.confirm(&quot;Sure?&quot;)"', 'confirm'],
  ['onclick="return confirmLink(this)"', 'confirm'],
  ['class="task-link confirmation-link"', 'confirm'],
  ['data-modal="confirmation"', 'confirm'],
  ['data-method="get"', undefined],
  ['data-method="Array.map" class="method"', undefined],
  ['data-post="17"', undefined],
  ['title="How to confirm (or delete)" class="order-confirmed"', undefined],
  ['data-confirm="false"', undefined],
])('a link with %s has the caution %s', (attributes, kind) => {
  expect(cautionIn(`<a href="/x" ${attributes}>x</a>`)).toBe(kind);
});

test('a plain link to the same URL lifts another method but no question, and a button says nothing of its page', () => {
  const plain = '<a href="/x">x</a>';
  const posting = '<a href="/x" data-method="post">x</a>';
  const asking = '<a href="/x" data-confirm="Sure?">x</a>';
  const pages = [plain + posting, posting + plain, plain + asking, asking + plain, '<a href="#" data-confirm>x</a>'];
  expect(pages.map(cautionIn)).toEqual([undefined, undefined, 'confirm', 'confirm', undefined]);
});
