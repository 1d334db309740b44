import { escapeUTF8 } from 'entities/escape';

interface StartPage {
  readonly title: string;
  readonly href: string;
}

/** Lists the pages where the crawl began, or goes straight to the only one. */
export function frontPage(name: string, pages: readonly StartPage[]): string {
  const [only] = pages.length === 1 ? pages : [];
  return [
    '<!doctype html>',
    '<meta charset="utf-8">',
    ...(only ? [`<meta http-equiv="refresh" content="0; url=${escapeUTF8(only.href)}">`] : []),
    `<title>${escapeUTF8(name)}</title>`,
    '<body style="font: 16px/1.7 system-ui, sans-serif; max-width: 48em; margin: 3em auto; padding: 0 1em">',
    `<h1>${escapeUTF8(name)}</h1>`,
    '<ul>',
    ...pages.map(({ title, href }) => `<li><a href="${escapeUTF8(href)}">${escapeUTF8(title)}</a>`),
    '</ul>\n',
  ].join('\n');
}
