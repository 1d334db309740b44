import { expect, test } from 'vitest';
import { MACHINE_OPTIONS, parseOptions } from '../../../libs/config/index.ts';

const parse = (opensearch) => parseOptions(MACHINE_OPTIONS, { opensearch }).opensearch;

test('an OpenSearch address may have a password, a port and a path', () => {
  expect(parse('HTTP://[::1]:9200')).toBe('http://[::1]:9200/');
  expect(parse('https://me:p@ss%2F@search.test/os')).toBe('https://me:p%40ss%2F@search.test/os');
});

test.each([
  'localhost:9200',
  'me:secret@localhost:9200',
  'redis://me:secret@localhost',
  'https://me:12/secret@localhost',
  'https://me:12#secret@localhost',
  'https://me:12?secret@localhost',
  'https://me:secret%@localhost',
])('%s is refused, and is not repeated', (written) => {
  expect(() => parse(written)).toThrow(/^--opensearch: this is not an OpenSearch address(?!.*secret)/);
});
