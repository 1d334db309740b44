// The generated web's pages. The same shape always gives the same bytes.

const LINKS = 40;
const MENU = 10;
const FAN_OUT = 8;

export const addressOf = (host) => `127.3.${Math.floor(host / 200)}.${1 + (host % 200)}`;
export const pathOf = (page) => (page === 0 ? '/' : `/section-${page % 89}/article-${page}.html`);

const titleOf = (host, page) => `Article ${page} on host ${host}`;

/** Spreads `percent` of a host's pages evenly, from its front page on. */
export const isScripted = (page, percent) => (page * percent) % 100 < percent;

/** All that the server sends of a scripted page. The bundle fetches the rest from the same path under `/api`. */
export const SHELL =
  '<!doctype html><html lang="en"><meta charset="utf-8"><title>Wait</title><div id="root"></div><script defer src="/bundle.js"></script>';

/** 150 KB of script, nearly all of which is never called, as in a framework. */
export function makeBundle() {
  const helper = (n) => `function helper${n}(list, by) { return list.filter((v) => v % ${n} > by).sort(); }`;
  const start = `fetch('/api' + location.pathname)
    .then((response) => response.json())
    .then((page) => { document.documentElement.innerHTML = page.html; });`;
  return [...Array.from({ length: 1900 }, (_, n) => helper(n)), start].join('\n');
}

/** Xorshift: whole numbers below a bound. */
function dice(seed) {
  let state = Math.imul(seed + 1, 2654435761) | 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 1) % bound;
  };
}

/** Made once, so that a page costs only their joining. Some words are far more common than others, as in prose. */
function makeParagraphs() {
  const roll = dice(0);
  const letter = () => 'aaabcddeeeefghhiiklmnnoooprrsstttuvwy'[roll(37)];
  const vocabulary = Array.from({ length: 20_000 }, () => Array.from({ length: 2 + roll(8) }, letter).join(''));
  const words = (count) => Array.from({ length: count }, () => vocabulary[roll(1 + roll(20_000))]).join(' ');
  return Array.from(
    { length: 16_384 },
    () =>
      `<div class="text"><p>${words(12)} <b>${words(2)}</b> ${words(11)} <span class="note">${words(1)}</span> ${words(12)}.</p></div>\n`,
  );
}

/**
 * A host's pages form a tree, so all are reached from its front page. The other links are a menu, one that robots.txt
 * forbids, and random ones: a tenth of those to another host, and a tenth with a fragment. `whole`
 * writes a page of `kib`, and `inset` only its links, heading and one paragraph, to be put into a real page.
 */
export function pageWriter({ hosts, pages, kib }, originOf) {
  // V8 keeps a joined string as its pieces, and would walk them again for every page.
  const paragraphs = makeParagraphs().map((paragraph) => Buffer.from(paragraph).toString('latin1'));
  const bodyOf = (host, page, length) => {
    const roll = dice(host * pages + page);
    const targets = [`/private/${page}`];
    for (let n = 0; n < MENU; n++) targets.push(pathOf(n % pages));
    for (let n = page * FAN_OUT + 1; n < Math.min(pages, (page + 1) * FAN_OUT + 1); n++) targets.push(pathOf(n));
    while (targets.length < LINKS) {
      const [kind, path] = [roll(10), pathOf(roll(pages))];
      targets.push(`${kind === 0 ? originOf(roll(hosts)) : ''}${path}${kind === 1 ? '#more' : ''}`);
    }
    let html = '<ul>';
    for (const target of targets) html += `<li><a href="${target}">see also</a></li>`;
    html += `</ul><article><h1>${titleOf(host, page)}</h1>`;
    do html += paragraphs[roll(paragraphs.length)];
    while (html.length < length);
    return `${html}</article>`;
  };
  return {
    inset: (host, page) => bodyOf(host, page, 0).replaceAll('article>', 'header>'),
    whole(host, page) {
      const head = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>${titleOf(host, page)}</title></head><body>`;
      return `${head}${bodyOf(host, page, kib * 1024 - head.length)}</body></html>`;
    },
  };
}
