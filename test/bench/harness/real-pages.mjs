// Real HTML as the bodies of the generated web's pages: its size, markup and number of links, with no address left
// that leads off the machine.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { constants, crc32, deflateRawSync, gzipSync } from 'node:zlib';
import { escapeAttribute } from 'entities';
import { Parser } from 'htmlparser2';
import { pathOf } from './pages.mjs';

/** Each is compressed at every start of the site. */
const MOST_FILES = 200;
/** A real page's own links are mostly to its site's best-known pages. */
const POPULAR_PAGES = 200;
const LINKS_PER_OUTWARD_LINK = 6;

const RESOURCE_ATTRIBUTE = /^(src|srcset|imagesrcset|lowsrc|action|formaction|poster|background|data|cite|xlink:href)$/;
/** `//host`, with or without a scheme, and with the slashes of JSON too. */
const ORIGIN = /(?:\b(?:https?|ftps?|wss?):(?:\\*\/){2}[^\s"'<>/\\)]+|(?:\\*\/){2}[\w-]+(?:\.[\w-]+)+(?::\d+)?)/gi;
const GZIP_HEADER = gzipSync('').subarray(0, 10);

/** Files under `folder` whose name fits `pattern`, in which `*` is any text. Of many, an evenly spread sample. */
export function findHtml(folder, pattern) {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  const literals = pattern.split('*').map((literal) => literal.replace(/\W/g, '\\$&'));
  const fitting = new RegExp(`^${literals.join('.*')}$`);
  const files = readdirSync(folder, { recursive: true })
    .filter((path) => fitting.test(basename(path)))
    .map((path) => join(resolve(folder), path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .sort();
  const count = Math.min(files.length, MOST_FILES);
  return Array.from({ length: count }, (_, at) => files[Math.floor((at * files.length) / count)]);
}

/** Tags that would steer a crawler away from the generated web, or contradict the response's charset. */
function isSteering(name, attributes) {
  if (name !== 'meta') return name === 'base';
  return 'charset' in attributes || 'http-equiv' in attributes || /bot/i.test(attributes.name ?? '');
}

function tagOf(name, attributes, isSelfClosed) {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeAttribute(value)}"`);
  return `<${name}${written.join('')}${isSelfClosed ? '/' : ''}>`;
}

/**
 * The page in two parts, cut where its body starts. Links lead to the same host's pages, and every sixth to `outside`.
 * So do images, scripts and forms, and every origin that is named anywhere else.
 */
export function confine(html, pages, outside) {
  const parts = [''];
  let copiedTo = 0;
  let links = 0;
  const copyUpTo = (end) => {
    parts[parts.length - 1] += html.slice(copiedTo, end);
    copiedTo = end;
  };
  const nextLink = () => {
    links++;
    const isOutward = links % LINKS_PER_OUTWARD_LINK === 0;
    return isOutward ? `${outside}/${html.length}/${links}` : pathOf(links % Math.min(pages, POPULAR_PAGES));
  };
  const parser = new Parser({
    onopentag(name, attributes, isImplied) {
      if (isImplied) return;
      const end = parser.endIndex + 1;
      const addresses = Object.keys(attributes).filter((key) => key === 'href' || RESOURCE_ATTRIBUTE.test(key));
      const isDropped = isSteering(name, attributes);
      if (isDropped || addresses.length > 0) {
        copyUpTo(parser.startIndex);
        copiedTo = end;
      }
      if (!isDropped && addresses.length > 0) {
        for (const key of addresses)
          attributes[key] = key === 'href' ? nextLink() : resourceOf(attributes[key], outside);
        parts[parts.length - 1] += tagOf(name, attributes, html[end - 2] === '/');
      }
      if (name === 'body' && parts.length === 1) {
        copyUpTo(end);
        parts.push('');
      }
    },
  });
  parser.end(html);
  copyUpTo(html.length);
  if (parts.length === 1) parts.unshift('');
  return parts.map((part) =>
    part.replace(ORIGIN, outside).replace(/\burl\(\s*(["']?)(?!data:|http:)/gi, `url($1${outside}/`),
  );
}

/** Keeps the address's length, so that the page keeps its size. */
const resourceOf = (address, outside) =>
  address.startsWith('data:') ? address : `${outside}/${address.replace(/[^\w.-]/g, '-').slice(outside.length + 1)}`;

/** Deflate blocks that others may follow. */
const deflateOpenEnded = (bytes) => deflateRawSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });

/**
 * Gives a function that puts a page's own HTML at the top of one of the files' bodies. Only that part is compressed
 * for each request, so a page costs the site a small share of what it costs a crawler.
 */
export function realPageWriter(files, pages, outside) {
  const frames = files.map((file) => {
    const [before, after] = confine(readFileSync(file, 'utf8'), pages, outside).map((part) => Buffer.from(part));
    return { before, after, deflatedBefore: deflateOpenEnded(before), deflatedAfter: deflateRawSync(after) };
  });
  return (choice, ownHtml, isGzipped) => {
    const { before, after, deflatedBefore, deflatedAfter } = frames[choice % frames.length];
    const plain = [before, Buffer.from(ownHtml), after];
    if (!isGzipped) return Buffer.concat(plain);
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(plain.reduce((sum, part) => crc32(part, sum), 0));
    trailer.writeUInt32LE(
      plain.reduce((sum, part) => sum + part.length, 0),
      4,
    );
    return Buffer.concat([GZIP_HEADER, deflatedBefore, deflateOpenEnded(plain[1]), deflatedAfter, trailer]);
  };
}
