// Turndown, with rules for tables and code. Its GFM plug-in leaves a table with no header row as raw HTML.
import TurndownService from 'turndown';
import { codeBlock } from './code-block.ts';

const service = new TurndownService({ headingStyle: 'atx', emDelimiter: '*', hr: '* * *' });

const escapeMarkdown = service.escape.bind(service);
// Turndown leaves `<` and `&` alone, so text that reads `<script>` would become markup.
service.escape = (text) => escapeMarkdown(text).replace(/<|&(?=#?\w+;)/g, '\\$&');

service.addRule('listing', {
  filter: 'pre',
  replacement: (_, pre) => `\n\n${codeBlock((pre.textContent ?? '').trimEnd(), pre.getAttribute('lang') ?? '')}\n\n`,
});
// Turndown's own rule counts an item's siblings anew for each item, which takes a minute for a list of 200,000.
const nextNumbers = new WeakMap<object, number>();
service.addRule('item', {
  filter: 'li',
  replacement(content, { parentElement: list }) {
    let marker = '- ';
    if (list?.nodeName === 'OL') {
      const number = nextNumbers.get(list) ?? Number(list.getAttribute('start'));
      nextNumbers.set(list, number + 1);
      marker = `${number}. `;
    }
    return `${marker}${content.trim().replace(/\n(?!\n)/g, `\n${' '.repeat(marker.length)}`)}\n`;
  },
});
service.addRule('image', {
  filter: 'img',
  replacement: (_, image) => `![${service.escape(image.getAttribute('alt') ?? '')}](${image.getAttribute('src')})`,
});
service.addRule('break after a block', {
  filter: ({ nodeName, previousSibling }) =>
    nodeName === 'BR' && /^(?:DIV|P|PRE|TABLE|[OU]L|H\d)$/.test(previousSibling?.nodeName ?? 'P'),
  replacement: () => '',
});
service.addRule('strikethrough', { filter: 'del', replacement: (content) => `~~${content}~~` });
service.addRule('cell', { filter: 'td', replacement: (content) => ` ${content.trim().replaceAll('|', '\\|')} |` });
service.addRule('row', {
  filter: 'tr',
  replacement: (content, row) =>
    `\n|${content}\n${row.previousSibling ? '' : `|${' --- |'.repeat(row.childNodes.length)}\n`}`,
});
service.addRule('rows', { filter: 'tbody', replacement: (content) => content });

/** Takes the HTML that `simplify` gives. */
export const toMarkdown = (html: string): string => service.turndown(html.replace(/[^\P{Cc}\t\n]/gu, ''));
