// Sites made by real software. Each is built in a folder, and gives its routes, its pages and a tour by clicks.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { MODULES } from './packages.ts';

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.md': 'text/markdown',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** A route that serves the first of these folders that has the file. */
export const filesOf =
  (...folders) =>
  ({ path }) => {
    const name = new URL(path, 'http://site').pathname.replace(/\/$/, '/index.html');
    const files = folders.map((folder) => join(folder, name));
    const file = files.find((each) => statSync(each, { throwIfNoEntry: false })?.isFile());
    if (!file) return { status: 404 };
    return {
      headers: { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' },
      body: readFileSync(file),
    };
  };

function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** What only that topic's page says. */
export const sentenceOf = (topic) => `The harbour office keeps its records of ${topic} in a brick house.`;

const FILLER = 'Ships come and go with the water, and each is written down in a book by the clerk on duty. '.repeat(4);

const article = (topic, ending = '') =>
  `# About ${topic}\n\n${sentenceOf(topic)}\n\n## Details\n\n${`${FILLER}\n\n`.repeat(20)}${ending}\n`;

/** The sidebar lists neither `dredging`, which is linked from the end of a long page, nor `tugs`, from a closed box. */
const manual = (front, guide) => ({
  [front]: article('arrivals'),
  'guide/tides.md': article('tides', `[Read on dredging](${guide}dredging.md)\n\n${`${FILLER}\n\n`.repeat(10)}`),
  'guide/fees.md': article(
    'fees',
    `<details><summary>Extras</summary>\n\n[Read on tugs](${guide}tugs.md)\n\n</details>`,
  ),
  'guide/dredging.md': article('dredging'),
  'guide/tugs.md': article('tugs'),
});

const MANUAL_TOUR = [
  { click: 'a:has-text("Tides")', shows: 'tides' },
  { click: 'a:has-text("Read on dredging")', shows: 'dredging' },
  { click: 'a:has-text("Fees")', shows: 'fees' },
  { click: 'summary:text-is("Extras")', shows: 'fees' },
  { click: 'a:has-text("Read on tugs")', shows: 'tugs' },
];

const guidePages = (pathOf) =>
  Object.fromEntries(['tides', 'fees', 'dredging', 'tugs'].map((topic) => [pathOf(topic), topic]));

function docsify(folder) {
  writeFiles(folder, {
    ...manual('README.md', '/guide/'),
    '_sidebar.md': '- [Home](/)\n- [Tides](/guide/tides.md)\n- [Fees](/guide/fees.md)\n',
    'index.html': `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/dist/themes/core.min.css">
      <div id="app"></div><script>window.$docsify = { name: 'Harbour', loadSidebar: true, subMaxLevel: 2 }</script>
      <script src="/dist/docsify.min.js"></script><script src="/dist/plugins/search.min.js"></script>`,
  });
  return {
    routes: { '*': filesOf(folder, join(MODULES, 'docsify')) },
    pages: { '/': 'arrivals', ...guidePages((topic) => `/#/guide/${topic}`) },
    tour: MANUAL_TOUR,
  };
}

async function vitepress(folder) {
  const sidebar = [
    { text: 'Tides', link: '/guide/tides' },
    { text: 'Fees', link: '/guide/fees' },
  ];
  const config = { title: 'Harbour', themeConfig: { sidebar, search: { provider: 'local' } } };
  writeFiles(folder, {
    ...manual('index.md', './'),
    '.vitepress/config.mjs': `export default ${JSON.stringify(config)}`,
  });
  symlinkSync(MODULES, join(folder, 'node_modules'));
  const env = { PATH: process.env.PATH };
  await promisify(execFile)(process.execPath, [join(MODULES, 'vitepress/bin/vitepress.js'), 'build'], {
    cwd: folder,
    env,
  });
  return {
    routes: { '*': filesOf(join(folder, '.vitepress/dist')) },
    pages: { '/': 'arrivals', ...guidePages((topic) => `/guide/${topic}.html`) },
    tour: MANUAL_TOUR,
  };
}

function swagger(folder) {
  const topics = ['tides', 'fees'];
  const operation = (topic) => ({
    tags: ['harbour'],
    operationId: topic,
    summary: `List the ${topic}`,
    description: sentenceOf(topic),
    responses: { 200: { description: 'The list.' } },
  });
  writeFiles(folder, {
    'openapi.json': JSON.stringify({
      openapi: '3.0.3',
      info: { title: 'Harbour', version: '1', description: sentenceOf('arrivals') },
      paths: Object.fromEntries(topics.map((topic) => [`/${topic}`, { get: operation(topic) }])),
    }),
    'swagger-initializer.js': `window.onload = () => SwaggerUIBundle({
      url: '/openapi.json', dom_id: '#swagger-ui', deepLinking: true, validatorUrl: null, layout: 'StandaloneLayout',
      presets: [SwaggerUIBundle.presets.apis, SwaggerUIStandalonePreset] });`,
  });
  return {
    routes: { '*': filesOf(folder, join(MODULES, 'swagger-ui-dist')) },
    pages: { '/': 'arrivals', '/#/harbour/tides': 'tides', '/#/harbour/fees': 'fees' },
    alsoSays: topics.map((topic) => `GET /${topic} List the ${topic}`),
    tour: topics.map((topic) => ({ click: `text=List the ${topic}`, shows: topic })),
  };
}

/** None of the three sends a POST, so this page asks one URL for its topics, with each kind of body. */
function posting() {
  const bodies = {
    arrivals: ['application/json', JSON.stringify({ query: '{ page }', variables: { topic: 'arrivals', at: [1, 2] } })],
    tides: ['application/json', JSON.stringify({ query: '{ page }', variables: { topic: 'tides', note: 'Å & b/c' } })],
    fees: ['application/x-www-form-urlencoded', 'topic=fees&note=a+b%20%C3%85'],
    tugs: ['text/plain', 'topic: tugs'],
  };
  const topics = Object.keys(bodies);
  const page = `<!doctype html><meta charset="utf-8"><title>Harbour</title>
    <nav>${topics.map((topic) => `<a href="#/${topic}">${topic}</a>`).join(' ')}</nav><main></main><script>
    async function show() {
      const [type, body] = ${JSON.stringify(bodies)}[location.hash.slice(2) || 'arrivals'];
      const response = await fetch('/api', { method: 'POST', headers: { 'content-type': type }, body });
      document.querySelector('main').innerHTML = await response.text();
    }
    addEventListener('hashchange', show); show();</script>`;
  const answer = async ({ incoming }) => {
    const body = await text(incoming);
    const topic = topics.find((each) => body === bodies[each][1]);
    return { headers: { 'content-type': 'text/plain' }, body: `<p>${sentenceOf(topic)}</p><p>${FILLER}</p>` };
  };
  return {
    routes: { '/': page, '/api': answer },
    pages: Object.fromEntries(topics.map((topic) => [`/#/${topic}`, topic])),
    tour: topics.toReversed().map((topic) => ({ click: `a:text-is("${topic}")`, shows: topic })),
  };
}

export const siteBuilders = { docsify, VitePress: vitepress, 'Swagger UI': swagger, 'a page that POSTs': posting };
