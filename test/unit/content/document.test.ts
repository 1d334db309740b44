import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { documentOf } from '../../../libs/content/document/index.ts';

const headers = new Map([['content-type', ['text/html']]]);
const open = (body) => documentOf('http://a.test/', body, headers);
const page = (heading) => Buffer.from(`<h1>${heading}</h1>`);

test("a page's readers share one tree", () => {
  const body = page('One');
  expect(open(body).find('h1')[0]).toBe(open(body).find('h1')[0]);
});

test.each([
  ['the next page is read', async () => open(page('Two'))],
  ['the event loop goes round', () => setImmediate()],
])('a tree is let go when %s, and built anew if it is asked for again', async (_, goOn) => {
  const document = open(page('One'));
  const root = document.find('html')[0].parent;
  await goOn();
  expect(root.children).toEqual([]);
  expect(document.find('h1').text()).toBe('One');
});

test('a tree that a plug-in may hold stays whole', async () => {
  const { $ } = open(page('One'));
  open(page('Two'));
  await setImmediate();
  expect($('html > body > h1').text()).toBe('One');
});
