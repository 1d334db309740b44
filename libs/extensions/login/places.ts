// The URLs that a session must keep away from.

import { pathOf } from '../../model/index.ts';
import { percentDecoded } from '../../scope/index.ts';

const WORDS = 'log[-_ ]?(?:out|off)|sign[-_ ]?(?:out|off)|abmelden|ausloggen|d[eé]connexion|cerrar[-_ ]?sesi[oó]n';
const IN_URL = new RegExp(
  `(?:^|[/?&=;:])(?:(?:do|user|account|session|auth|customer)[-_.]?)?(?:${WORDS})(?:\\.\\w+)?(?:$|[/?&=;])`,
  'i',
);
const AS_ANCHOR = new RegExp(
  `^\\P{L}*(?:${WORDS}|se déconnecter|退出(?:登录)?|登出|注销|ログアウト|로그아웃|выйти|выход)\\P{L}*(?:[([].*)?$`,
  'iu',
);

export const looksLikeLogout = (url: string, anchor: string | null | undefined): boolean =>
  IN_URL.test(percentDecoded(pathOf(url))) || AS_ANCHOR.test(anchor ?? '');

/** Whether `url` is this page, whatever it adds to the query. */
export function isAt(url: string, page: string): boolean {
  const [place = '', query] = page.split('?', 2);
  const trimmed = (text = ''): string => text.replace(/\/$/, '');
  if (trimmed(url.split('?', 1)[0]) !== trimmed(place)) return false;
  const { searchParams } = new URL(url);
  return [...new URLSearchParams(query)].every(([name, value]) => searchParams.get(name) === value);
}

export const withoutQuery = (url: string): string => url.split(/[?#]/, 1)[0] ?? '';
