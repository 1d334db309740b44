import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';

export const links = (...hrefs) =>
  `<!doctype html><title>links</title>${hrefs.map((href) => `<a href="${href}">link</a>`).join('')}`;
export const redirect = (location, status = 302, headers = {}) => ({ status, headers: { location, ...headers } });
export const plain = (body) => ({ headers: { 'content-type': 'text/plain' }, body });

/** Routes for `/` and `/1` up to `/${size - 1}`, as a tree. */
export const tree = (size, branches = 8) => ({
  '*': ({ path }) => {
    const page = Number(path.slice(1));
    const children = Array.from({ length: branches }, (_, at) => page * branches + at + 1).filter(
      (child) => child < size,
    );
    return page < size ? links('/', ...children.map((child) => `/${child}`)) : { status: 404 };
  },
});

/**
 * The route of the next site to join `sites`. It gives the pages of such a tree, with every fourth link leading to another site.
 * The first site's front page leads to the others'. No page has two links to it, so a lost link is a lost page.
 */
const wovenTree = (sites, size) => {
  const own = sites.length;
  return ({ path }) => {
    const page = Number(path.slice(1));
    const children = Array.from({ length: 8 }, (_, at) => page * 8 + at + 1).filter((child) => child < size);
    const originOf = (child) => (child % 4 === 0 ? sites[(own + child / 4) % sites.length].origin : '');
    const fronts = own === 0 && page === 0 ? sites.map(({ url }) => url) : [];
    return links(...fronts, ...children.map((child) => `${originOf(child)}/${child}`));
  };
};

/** `wrap` may change each site's route. */
export async function wovenSites(world, hosts, pages, wrap = (route) => route) {
  const sites = [];
  while (sites.length < hosts) sites.push(await world.site({ '*': wrap(wovenTree(sites, pages)) }));
  return sites;
}

export const treePaths = (size) => Array.from({ length: size }, (_, page) => `/${page || ''}`).sort();

let hosts = 0;

/**
 * Serves `routes` on a loopback address of its own, which makes it a host of its own. A route is a body, an object
 * `{ status, headers, body, afterMs }`, or a function of the request that gives one; `*` takes the other paths but
 * robots.txt. A function that gives nothing has answered through `request.response` itself.
 */
export async function serveSite(routes, { latency = 0, host = '', port = 0, tls = undefined } = {}) {
  const address = host || `127.9.${Math.floor(hosts / 250) % 250}.${(hosts++ % 250) + 1}`;
  const counts = new Map();
  let open = 0;
  const answer = async (incoming, response) => {
    const { url: path, method, headers } = incoming;
    const request = {
      path,
      method,
      headers,
      at: performance.now(),
      endedAt: undefined,
      earlier: counts.get(path) ?? 0,
    };
    counts.set(path, request.earlier + 1);
    site.log.push(request);
    site.mostOpen = Math.max(site.mostOpen, ++open);
    const end = () => {
      if (request.endedAt === undefined) open--;
      request.endedAt ??= performance.now();
    };
    response.on('close', end);
    const route = site.routes[path] ?? (path === '/robots.txt' ? undefined : site.routes['*']) ?? { status: 404 };
    const given = typeof route === 'function' ? await route({ ...request, incoming, response }) : route;
    if (given === undefined) return;
    const reply = typeof given === 'string' || Buffer.isBuffer(given) ? { body: given } : given;
    if (reply.afterMs ?? site.latency) await sleep(reply.afterMs ?? site.latency);
    end();
    response.writeHead(reply.status ?? 200, { 'content-type': 'text/html', ...reply.headers }).end(reply.body);
  };
  const options = { keepAliveTimeout: 60_000, ...tls };
  const server = tls ? createSecureServer(options, answer) : createServer(options, answer);
  await once(server.listen(port, address), 'listening');
  const bound = server.address().port;
  const origin = `${tls ? 'https' : 'http'}://${address}:${bound}`;
  const site = {
    routes,
    latency,
    host: address,
    port: bound,
    origin,
    url: `${origin}/`,
    log: [],
    /** The most requests that it held at once. */
    mostOpen: 0,
    /** Every request but those for robots.txt, repeats too, sorted. */
    paths: () =>
      site.log
        .map(({ path }) => path)
        .filter((path) => path !== '/robots.txt')
        .sort(),
    count: (path) => counts.get(path) ?? 0,
    /** From the end of each response to the next request. */
    gaps: () => site.log.slice(1).map(({ at }, index) => at - (site.log[index].endedAt ?? Infinity)),
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
    reopen: () => once(server.listen(bound, address), 'listening'),
  };
  return site;
}
