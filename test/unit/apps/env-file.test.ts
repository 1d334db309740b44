import { expect, test } from 'vitest';
import { parseEnvFile } from '../../../apps/cli/env-file.ts';
import { UsageError } from '../../../libs/base/index.ts';

const parse = (text, encoding = 'utf8') => parseEnvFile(Buffer.from(text, encoding), '.env');

test.each([
  ['  export A = one two  ', 'one two'],
  ['set A=1', '1'],
  ['$env:A = "1"', '1'],
  ['A: 1', '1'],
  ['A=', ''],
  ['A= # none', ''],
  ['A=https://a.example/#/b?c=d # the app', 'https://a.example/#/b?c=d'],
  ['A=#pa"#ss', '#pa"#ss'],
  ['A="a # b" # comment', 'a # b'],
  ['A="a"# comment', 'a'],
  ['A=“a b” # comment', 'a b'],
  ['A=‘a’', 'a'],
  ['A="“a”"', '“a”'],
  ['A="a\\nb"', 'a\nb'],
  ['A="C:\\new\\runs"', 'C:\\new\\runs'],
  ['A="C:\\new\\"', 'C:\\new\\'],
  ['A="a\r\n# b\r\nc=d#e"\r\n', 'a\n# b\nc=d#e'],
  [`A='["a", "b"]'`, '["a", "b"]'],
  ['A=["a", "b"]', '["a", "b"]'],
  ["A=it's", "it's"],
  ['# first\n\nA=1\nA=2', '2'],
])('%j', (text, value) => {
  expect(parse(text)).toEqual({ variables: { A: value }, warnings: [] });
  expect(parse(`\ufeff${text}\nB=2`, 'utf16le').variables).toEqual({ A: value, B: '2' });
});

test.each([
  'source .env.local',
  'set -a',
  '[ -f .env.local ] && . .env.local',
  'if [ -z "$WEFT_DATA" ]; then',
  'export WEFT_A',
  '[section]',
  '# für WEFT_A',
])('the line %j of another program stops nothing', (line) => {
  expect(parse(`WEFT_A=1\n${line}\nB=2`, 'latin1')).toEqual({ variables: { WEFT_A: '1', B: '2' }, warnings: [] });
});

const unreadable = [
  ['="secret\nB="b"', 'utf8', 'does not close'],
  ["='secret' more", 'utf8', 'does not close'],
  ['=“secret', 'utf8', 'does not close'],
  ['=secreté', 'latin1', 'Save the file as UTF-8'],
];

test.each([...unreadable, [' secret', 'utf8', 'NAME=value'], ['\xa0=secret', 'latin1', 'Save the file as UTF-8']])(
  'WEFT_A%j is refused by its line, and not shown',
  (rest, encoding, cause) => {
    const read = () => parse(`OK="1\n2"\nWEFT_A${rest}`, encoding);
    expect(read).toThrow(UsageError);
    expect(read).toThrow(/^\.env, line 3\b(?!.*secret)/);
    expect(read).toThrow(cause);
  },
);

test.each(unreadable)('OTHER%j is left out, with a warning', (rest, encoding, cause) => {
  const { variables, warnings } = parse(`OK=1\nOTHER${rest}`, encoding);
  expect(variables).toHaveProperty('OK', '1');
  expect(variables).not.toHaveProperty('OTHER');
  expect(warnings).toEqual([expect.stringMatching(/^\.env, line 2\b(?!.*secret)/)]);
  expect(warnings[0]).toContain(cause);
});
