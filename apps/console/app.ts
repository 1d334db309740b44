// Every address that the console serves, in the order of the checks that guard it.
import { readFile } from 'node:fs/promises';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import { UsageError, UserError, unlessAborted } from '../../libs/base/index.ts';
import { isOutage, RedisUnreachable } from '../../libs/frontier/index.ts';
import { HttpError } from './http-error.ts';
import { scrape } from './metrics.ts';
import { ownHostsOnly, sameSiteOnly, securityHeaders, tokenHoldersOnly } from './request-guards.ts';
import { CHANGES_ROUTES } from './routes/changes.ts';
import { EXPLORE_ROUTES } from './routes/explore.ts';
import { EXPORT_ROUTES, TICKET_ROUTES } from './routes/export.ts';
import { openApi } from './routes/openapi.ts';
import { PAGE_ROUTES } from './routes/page.ts';
import { QUEUE_ROUTES } from './routes/queue.ts';
import { REPLAY_ROUTES } from './routes/replay.ts';
import { type ApiRoute, type ConsoleServices, handleRequest } from './routes/route.ts';
import { START_ROUTES } from './routes/start.ts';
import { STEER_ROUTES } from './routes/steer.ts';
import { WATCH_ROUTES } from './routes/watch.ts';

const MAX_BODY = 4_000_000;
const HEALTH_MS = 2000;

const GUARDED_ROUTES = {
  start: START_ROUTES,
  watch: WATCH_ROUTES,
  steer: STEER_ROUTES,
  queue: QUEUE_ROUTES,
  page: PAGE_ROUTES,
  explore: EXPLORE_ROUTES,
  changes: CHANGES_ROUTES,
  export: EXPORT_ROUTES,
  replay: REPLAY_ROUTES,
};

export const ROUTE_GROUPS = { ...GUARDED_ROUTES, tickets: TICKET_ROUTES };

/** The built page. No part of a request goes into a file's path. */
const PAGE = {
  '/': ['index.html', 'text/html'],
  '/main.js': ['main.js', 'text/javascript'],
  '/main.css': ['main.css', 'text/css'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
} as const;

function httpErrorOf(error: unknown): HttpError | undefined {
  if (error instanceof HttpError) return error;
  if (error instanceof RedisUnreachable) return new HttpError(503, error.message);
  if (error instanceof UsageError) return new HttpError(400, error.message);
  if (error instanceof UserError) return new HttpError(409, error.message);
  if (isOutage(undefined, error)) return new HttpError(503, 'Redis is away. Try again.');
  return undefined;
}

async function checkHealth({ crawls }: ConsoleServices): Promise<void> {
  const ping = async (): Promise<string> => (await (await crawls.shared())?.ping()) ?? 'no Redis to ask';
  if (!(await unlessAborted(AbortSignal.timeout(HEALTH_MS), ping())))
    throw new HttpError(503, 'Redis does not answer.');
}

export function createApp(services: ConsoleServices): Hono {
  const { host, allowHost, token, log } = services.setup;
  const app = new Hono();
  const mount = (routes: readonly ApiRoute[]): void => {
    for (const route of routes)
      app[route.method](`/api${route.path}`, (context) => handleRequest(route, context, services));
  };
  const refuseUnknown = ({ req, header }: Context): never => {
    const takes = (method: string): boolean =>
      app.router.match(method, req.path)[0].some(([[, route]]) => route.method === method);
    const allowed = ['GET', 'POST', 'PATCH', 'DELETE'].filter(takes).join(', ');
    if (!allowed) throw new HttpError(404, `There is nothing at ${req.path}. See /api/openapi.json.`);
    header('allow', allowed);
    throw new HttpError(405, `${req.path} takes ${allowed}, not ${req.method}.`);
  };
  const refuseLarge = (): never => {
    throw new HttpError(413, `The body is over ${MAX_BODY / 1e6} MB. Add seeds in several requests.`);
  };

  app.use(securityHeaders, ownHostsOnly(host, allowHost));
  for (const [path, [file, type]] of Object.entries(PAGE)) {
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-cache' };
    app.get(path, etag(), async (context) =>
      context.body(await readFile(new URL(`page/${file}`, import.meta.url), 'utf8'), 200, headers),
    );
  }
  app.use(sameSiteOnly, async (context, next) => {
    await next();
    context.header('cache-control', 'no-store');
  });
  app.get('/healthz', (context) => checkHealth(services).then(() => context.json({ ok: true })));
  mount(TICKET_ROUTES);
  app.use(tokenHoldersOnly(token), bodyLimit({ maxSize: MAX_BODY, onError: refuseLarge }));
  app.get('/metrics', () => scrape(services));
  app.get('/api/openapi.json', (context) => context.json(openApi(ROUTE_GROUPS)));
  mount(Object.values(GUARDED_ROUTES).flat());
  app.all('*', refuseUnknown);
  app.onError((error, context) => {
    const httpError = httpErrorOf(error);
    if (httpError) return context.json({ error: httpError.message, mistakes: httpError.problems }, httpError.status);
    log.error({ err: error }, `${context.req.method} ${context.req.path} failed.`);
    return context.json({ error: 'The console met a fault. Its log has the details.', mistakes: [] }, 500);
  });
  return app;
}
