import { expect, test } from 'vitest';
import { shapeOf } from '../../../libs/scope/index.ts';

test.each([
  ['/', '/'],
  ['/about', '/about'],
  ['/cal/2026/03', '/cal/{n}/{n}'],
  ['/library/os.html', '/library/*.html'],
  ['/articles/7/story-12.html', '/articles/{n}/story-{n}.html'],
  ['/a-long-title/?replytocom=5', '/*/?replytocom'],
  ['/shop/cart?sort=up&f%5B0%5D=oak&f%5B1%5D=tall', '/shop/cart?f[]&sort'],
  ['/gitweb.cgi?p=a.git;a=log', '/gitweb.cgi?a&p'],
  ['/?%zz=1&a%0Ab=2', '/?%zz&a_b'],
])('%s has the shape %s', (target, shape) => {
  expect(shapeOf(`https://site.example${target}`)).toBe(shape);
});
