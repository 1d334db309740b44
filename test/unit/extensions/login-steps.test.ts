import { expect, test } from 'vitest';
import { checkCrawlFile, maskSecrets, resumeOptions } from '../../../libs/config/index.ts';
import { TypedText } from '../../../libs/extensions/login/destination.ts';

const withLogin = (lines) => checkCrawlFile(`login:\n  url: https://site.example/\n  success: a\n  ${lines}`);

test.each([
  ['', 'login.fields is missing'],
  ['steps: []', 'it has no step'],
  ['steps: { press: a }', 'each step starts with a dash'],
  ['steps: [{ press: a, wait: b }]', 'one of go, fill, press and wait'],
  ['steps: [pres: a]', 'the nearest is "press"'],
  ['steps: [go: login]', 'a path that starts with /'],
  ['steps: [fill: hunter2]', 'with the selector in quotes'],
  ['steps: [fill: { "//input": hunter2 }]', '"//input" is not a CSS selector'],
  ['steps: [wait: "a["]', 'not a CSS selector'],
  ['steps: [press: a]\n  fields: { a: hunter2 }', 'take the place of form and fields'],
])('a login with %j is refused', async (lines, message) => {
  const { problems } = await withLogin(lines);
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
  expect(problems[0].message).not.toContain('hunter2');
});

test('what a step types is masked, and a resume asks for it', async () => {
  const { options } = await withLogin(`steps: [go: /in, fill: { "[name=user]": ada, "#login b": x, i: "\${P}" }]`);
  const stored = maskSecrets(options);
  expect(stored.login.steps).toEqual([
    { go: '/in' },
    { fill: { '[name=user]': 'ada', '#login b': '***', i: `\${P}` } },
  ]);
  expect(() => resumeOptions('c', stored, {})).toThrow('--config, for login.steps[1],');
});

test.each([
  ['POST', 'XHR', 'https://api.site.example/', 'a b&"', undefined, undefined],
  ['POST', 'Document', 'http://site.example/', 'p=a+b%26%22', true, true],
  ['POST', 'XHR', 'https://other.example/', '{"p":"a b&\\""}', true, true],
  ['GET', 'Script', 'https://other.example/?p=a%20b%26%22', '', true, true],
  ['GET', 'Document', 'https://other.example/?pw=h%F6hle', '', true, true],
  ['POST', 'Document', 'https://other.example/', 'encoded', false, undefined],
  ['GET', 'XHR', 'https://other.example/', '', false, undefined],
  ['GET', 'Document', 'https://other.example/?code=1', '', undefined, undefined],
])('after a password is typed, %s of a %s at %s with %j', (method, type, url, body, onThatPage, onTheNext) => {
  const typed = new TypedText();
  const request = { method, type, url, headers: {}, body: Buffer.from(body) };
  typed.note({ page: 'https://site.example/login', text: 'a b&"', isPassword: true, boxName: 'pw' });
  expect(typed.objectionTo(request)?.isCertain).toBe(onThatPage);
  typed.noteNewPage();
  expect(typed.objectionTo(request)?.isCertain).toBe(onTheNext);
});
