import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { redirect } from './site.ts';

export const PASSWORD = 'c0rrect-h0rse&bättery';

/** Names that need escaping in a URL are among them. */
export const member = (at) => (at % 97 === 5 ? `jörg ${at}` : `m${at}`);

/**
 * A site whose members' lists show only after a login, 50 to a page. A session ends after `life` requests, and `wall`
 * is what then answers.
 */
export function community(size, { life = Infinity, wall = () => redirect('/login?next=here') } = {}) {
  const pairs = new Map();
  for (let at = 0; at < size; at++) {
    for (const to of [(at * 7 + 1) % size, Math.floor(at / 3), at % 11]) {
      if (to !== at && at % 50 !== 49) pairs.set(`${at} ${to}`, [member(at), member(to)]);
    }
    if (at % 50 === 49) pairs.set(`0 ${at}`, [member(0), member(at)]);
  }
  const [tokens, sessions] = [new Set(), new Map()];
  const site = { edges: [...pairs.values()], logins: 0, refused: 0, expiries: 0, lists: 0, sessions, routes: {} };
  const lists = new Map();
  const list = (name) => lists.get(name) ?? lists.set(name, []).get(name);
  for (const [from, to] of site.edges) {
    list(`${to}/followers`).push(from);
    list(`${from}/following`).push(to);
  }
  const form = () => {
    const token = randomUUID();
    tokens.add(token);
    const inputs = `<input type=hidden name=token value=${token}><input name=user><input type=password name=password>`;
    const body = `<form action=/search><input name=q></form><form id=login method=post action=/session>${inputs}</form>`;
    return { headers: { 'set-cookie': `form=${token}`, 'content-type': 'text/html; charset=utf-8' }, body };
  };
  const page = (body) => `<!doctype html><meta charset=utf-8><a class="logout" href="/bye">Leave</a>${body}`;
  site.routes['*'] = async ({ path, headers, incoming }) => {
    const { pathname, searchParams } = new URL(path, 'http://site');
    if (pathname === '/login') return form();
    if (pathname === '/session') {
      const { token, user, password } = Object.fromEntries(new URLSearchParams(await text(incoming)));
      if (!tokens.delete(token) || !headers.cookie?.includes(token) || user !== 'm0' || password !== PASSWORD) {
        site.refused++;
        return form();
      }
      const id = randomUUID();
      sessions.set(id, life);
      site.logins++;
      return redirect('/home', 303, { 'set-cookie': `sid=${id}; Path=/; HttpOnly` });
    }
    const id = /sid=([\w-]+)/.exec(headers.cookie ?? '')?.[1];
    if (!(sessions.get(id) > 0)) return wall(form);
    if (pathname === '/home') return page('<a href="/u/m0/followers">Fans</a>');
    sessions.set(id, pathname === '/bye' ? 0 : sessions.get(id) - 1);
    if (sessions.get(id) === 0) site.expiries++;
    site.lists++;
    const all = lists.get(decodeURIComponent(pathname.slice('/u/'.length))) ?? [];
    const at = Number(searchParams.get('page') ?? 0);
    const kind = pathname.endsWith('followers') ? 'fan' : 'idol';
    const rows = all
      .slice(at * 50, at * 50 + 50)
      .map((name) => `<li class=${kind}><a href="/u/${encodeURIComponent(name)}">x</a>`);
    const next = all.length > at * 50 + 50 ? `<a class=next href="?page=${at + 1}">More</a>` : '';
    // The cookie is renewed with each page, so that a late commit has an old session to write.
    return {
      headers: { 'set-cookie': `sid=${id}; Path=/; Max-Age=3600` },
      body: page(`<ul>${rows.join('')}</ul>${next}`),
    };
  };
  return site;
}
