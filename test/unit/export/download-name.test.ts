import { expect, test } from 'vitest';
import { downloadName } from '../../../libs/export/download-name.ts';

test.each([
  ['attachment; filename="Tides 2026.xlsx"', 'Tides 2026.xlsx'],
  ['inline; filename=Tides 2026.pdf', 'Tides 2026.pdf'],
  ['filename=bare.zip', 'bare.zip'],
  ['attachment; filename="x.pdf"; filename*=UTF-8\'\'%E6%BD%AE%2520.pdf', '潮%20.pdf'],
  [`attachment; filename="${Buffer.from('潮.pdf').toString('latin1')}"`, '潮.pdf'],
  ['attachment; filename="%E6%BD%AE.pdf"', '潮.pdf'],
  ['attachment; filename="mar\xe9e 100%.pdf"', 'marée 100%.pdf'],
  ['attachment; filename="../../etc/passwd"', 'passwd'],
  ['attachment; filename="..%5C..%5Cup.txt"', 'up.txt'],
  ['attachment; filename=".."', undefined],
  ['attachment', undefined],
])('%s names %s', (header, name) => {
  expect(downloadName(new Map([['content-disposition', [header]]]))).toBe(name);
});
