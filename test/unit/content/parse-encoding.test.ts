import '@exodus/bytes/encoding.js';
import { percentEncodeAfterEncoding } from '@exodus/bytes/whatwg.js';
import { describe, expect, test } from 'vitest';
import { decodeText, isHtml, mediaTypeOf, readHtml, sniffEncoding } from '../../../libs/content/index.ts';

const raw = (text) => Buffer.from(text, 'latin1');
const encode = (text, charset) =>
  raw(
    percentEncodeAfterEncoding(charset, text, '%').replace(/%(..)/g, (_, hex) =>
      String.fromCharCode(Number(`0x${hex}`)),
    ),
  );
const read = (body, contentType) => readHtml(body, { url: 'http://h/', contentType, agents: [] });

const CHINESE = '这个网站有很多页面，我们每天都会发布新的文章，大家可以在这里看到最新的消息。';
const JAPANESE = 'このサイトには多くのページがあります。毎日、新しい記事を表示しています。';
const RUSSIAN = 'На этом сайте много страниц, и каждый день мы публикуем новые статьи для наших читателей.';

describe('the media type', () => {
  test.each([
    ['TEXT/HTML ; charset=utf-8', 'x', 'text/html'],
    ['text/plain', '<html>', 'text/plain'],
    ['application/octet-stream', '<html>', 'application/octet-stream'],
    ['text/plain, text/html, */*', 'x', 'text/html'],
    ['text/html; note="a,image/png;"', 'x', 'text/html'],
    [undefined, '\n <!DOCTYPE html>', 'text/html'],
    ['', '<a href=x>', 'text/html'],
    ['html', '\xef\xbb\xbf<meta charset=utf-8>', 'text/html'],
    ['unknown/unknown', '<!-- x -->', 'text/html'],
    [undefined, '<?xml version="1.0"?>\n<html xmlns="">', 'application/xhtml+xml'],
    [undefined, '<?xml version="1.0"?><urlset>', 'text/xml'],
    [undefined, '%PDF-1.7', 'application/pdf'],
    [undefined, '\x89PNG\r\n\x1a\n', 'image/png'],
    [undefined, '\x1f\x8b\x08\0', 'application/x-gzip'],
    [undefined, 'words <a href=x>', 'text/plain'],
    [undefined, 'a\0b', 'application/octet-stream'],
    [undefined, '', null],
    [
      'application/xml',
      '<?xml version="1.0"?><!-- <a> --><html xmlns="http://www.w3.org/1999/xhtml">',
      'application/xhtml+xml',
    ],
    ['text/xml', '<feed><html xmlns="http://www.w3.org/1999/xhtml">', 'text/xml'],
  ])('of %j with %j', (header, body, type) => expect(mediaTypeOf(header, raw(body))).toBe(type));

  test('HTML and XHTML are pages', () => {
    expect(['text/html', 'application/xhtml+xml', 'text/xml', null].map(isHtml)).toEqual([true, true, false, false]);
  });
});

describe('a declared encoding', () => {
  const late = `<!--${' '.repeat(5000)}-->`;

  test.each([
    ['text/html; charset=gbk', '\xef\xbb\xbf<meta charset=big5>', 'utf-8', 'bom'],
    ['text/html', '\xff\xfe<\0', 'utf-16le', 'bom'],
    ['text/html;Charset="GB2312"', '<meta charset=big5>', 'gbk', 'header'],
    ['text/html; charset=latin1, text/html', '', 'windows-1252', 'header'],
    ['text/html; charset=none', '<meta charset=bogus><META CHARSET=" sjis ">', 'shift_jis', 'meta'],
    ['text/html', `<meta content="text/html; charset='koi8-r'" http-equiv=Content-Type>`, 'koi8-r', 'meta'],
    ['text/html', '<meta content="charset=koi8-r"><!-- <meta charset=gbk> -->', 'windows-1252', 'default'],
    ['text/html', '<meta charset=utf-16>', 'utf-8', 'meta'],
    ['text/html', `${late}<p><meta charset=euc-kr>`, 'euc-kr', 'meta'],
    ['text/html', '<script>"<meta charset=gbk>"</script>', 'gbk', 'meta'],
    ['text/html', `${late}<script>"<meta charset=gbk>"</script>`, 'windows-1252', 'default'],
    ['text/html', '<?xml version="1.0" encoding="big5"?><meta charset=gbk>', 'gbk', 'meta'],
    ['application/xhtml+xml', '<?xml version="1.0" encoding="big5"?><meta charset="gbk"/>', 'big5', 'meta'],
    ['application/xhtml+xml', '<html/>', 'utf-8', 'default'],
    ['text/plain', '<meta charset=gbk>', 'windows-1252', 'default'],
  ])('case %#: %s', (header, body, charset, source) =>
    expect(sniffEncoding(raw(body), header)).toEqual({ charset, source }),
  );

  test.each([
    ['a cut-off last character', Buffer.from('plain 中').subarray(0, -1)],
    ['a cut-off summary', Buffer.concat([Buffer.from(CHINESE).subarray(0, -1), raw('...')])],
    ['stray bytes', Buffer.concat([Buffer.from('café '), raw('\xa9 \xa0 \x92s')])],
  ])('UTF-8 stands despite %s', (_, body) => {
    expect(sniffEncoding(body, 'text/html; charset=utf-8')).toEqual({ charset: 'utf-8', source: 'header' });
  });

  test.each([
    ['; charset=utf-8', `<meta charset=gbk>${CHINESE}`, 'gbk', 'meta'],
    ['; charset=utf-8', '<meta charset=gbk><title>多线程</title>', 'gbk', 'meta'],
    ['; charset=utf-8', `<meta charset=utf-8>${RUSSIAN}`, 'windows-1251', 'detected'],
    ['', '<meta charset=utf-8><title>Crème brûlée</title>', 'windows-1252', 'detected'],
  ])('UTF-8 is overruled: %j %s', (parameter, text, charset, source) => {
    expect(sniffEncoding(encode(text, charset), `text/html${parameter}`)).toEqual({
      charset,
      source,
      declared: 'utf-8',
    });
  });
});

test.each([
  ['utf-8', 'Crème brûlée'],
  ['windows-1252', 'Größe “5 €” à Noël'],
  ['gbk', CHINESE],
  ['big5', '這個網站有很多頁面，我們每天都會發表新的文章，大家可以在這裡看到最新的消息。'],
  ['shift_jis', JAPANESE],
  ['euc-jp', JAPANESE],
  ['iso-2022-jp', JAPANESE],
  ['euc-kr', '이 사이트에는 많은 페이지가 있으며 우리는 매일 새로운 기사를 올리고 있습니다.'],
  ['windows-1251', RUSSIAN],
  ['koi8-r', RUSSIAN],
  ['iso-8859-7', 'Αυτός ο ιστότοπος έχει πολλές σελίδες και κάθε μέρα δημοσιεύουμε νέα άρθρα για τους αναγνώστες.'],
  ['iso-8859-2', 'Ta witryna ma dużo stron, a każdego dnia publikujemy artykuły, które są dostępne również później.'],
])('%s is detected behind 20 KB of markup', (charset, title) => {
  const page = read(
    encode(`${'<link rel="preload" as="font">'.repeat(700)}<title>${title}</title>`, charset),
    'text/html',
  );
  expect([page.title, page.encoding.source]).toEqual([title, 'detected']);
});

test('labels mean their supersets', () => {
  expect(decodeText(raw('\x935 \x80\x94'), 'windows-1252')).toBe('“5 €”');
  expect(read(raw('<meta charset=gb2312><title>\x87\xf8</title>')).title).toBe('國');
  expect(decodeText(raw('\xef\xbb\xbfa\xff'), 'utf-8')).toBe('a\ufffd');
});

// In ISO-2022-JP, 次 and 下 are written with the bytes of `<`; in Shift_JIS, 表 ends in a backslash.
test.each(['iso-2022-jp', 'shift_jis', 'gb18030', 'utf-16le', 'utf-16be', 'utf-8'])(
  'bytes of %s are never markup',
  (charset) => {
    const html = '<a href="/表"title="あ">次下自</a><a href=/b>b</a>';
    const wide = Buffer.from(html, 'utf16le');
    const body = charset === 'utf-16le' ? wide : charset === 'utf-16be' ? wide.swap16() : encode(html, charset);
    expect(read(body, `text/html; charset=${charset}`).links.map(({ url, anchor }) => [url, anchor])).toEqual([
      ['http://h/%E8%A1%A8', '次下自'],
      ['http://h/b', 'b'],
    ]);
  },
);

test("a query is written in the page's encoding, entities too", () => {
  const { links } = read(raw('<a href="/\xd6\xd0?q=\xd6\xd0&#x4e2d;">'), 'text/html; charset=gbk');
  expect(links[0].url).toBe('http://h/%E4%B8%AD?q=%D6%D0%D6%D0');
});
