// A small site with what a crawl meets: robots.txt, a sitemap, a redirect, a broken link, a copy and a download.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { pages } from './pages.mjs';

const render = ({ title, lang = 'en', paragraphs }) => `<!doctype html>
<html lang="${lang}">
<meta charset="utf-8">
<title>${title}</title>
<nav><a href="/">Home</a> <a href="/weaves/">Weaves</a> <a href="/fibres/">Fibres</a> <a href="/loom">The loom</a></nav>
<main>
<h1>${title}</h1>
${paragraphs.map((paragraph) => `<p>${paragraph}</p>`).join('\n')}
</main>
<footer>The demo site of the Weft crawler.</footer>
</html>
`;

const ok = (type, body) => [200, { 'content-type': `${type}; charset=utf-8` }, body];

function answer(path, origin) {
  if (Object.hasOwn(pages, path)) return ok('text/html', render(pages[path]));
  switch (path) {
    case '/robots.txt':
      return ok('text/plain', `User-agent: *\nDisallow: /workshop/\n\nSitemap: ${origin}/sitemap.xml\n`);
    case '/sitemap.xml':
      return ok('application/xml', `<urlset><url><loc>${origin}/glossary</loc></url></urlset>\n`);
    case '/weaves/twill.txt':
      return ok('text/plain', '##..##..\n.##..##.\n..##..##\n#..##..#\n');
    case '/weaves/tabby':
      return [301, { location: '/weaves/plain' }, ''];
    default:
      return [404, { 'content-type': 'text/html' }, render({ title: 'Not found', paragraphs: [] })];
  }
}

/** Gives the front page's URL. Port 0 takes a free one. */
export async function serveDemo(host, port) {
  const server = createServer((request, response) => {
    const origin = URL.parse(`http://${request.headers.host}`)?.origin ?? '';
    const [status, headers, body] = answer(request.url, origin);
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(port, host), 'listening');
  return `http://${host}:${server.address().port}/`;
}
