import { BlockList, isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { hostOf, originOf } from '../../model/index.ts';

type Test = (host: string, port: string) => boolean;

const familyOf = (address: string): 'ipv4' | 'ipv6' => (address.includes(':') ? 'ipv6' : 'ipv4');

/** Whether a `no_proxy` list covers a URL. An entry that makes no sense covers nothing. */
export function bypassTest(list: string): (url: string) => boolean {
  const tests = (list.match(/[^\s,]+/g) ?? []).map(entryTest);
  return (url) => {
    const host = hostOf(url).replace(/^\[|\]$/g, '');
    const port = /:(\d+)$/.exec(originOf(url))?.[1] ?? (url.startsWith('https:') ? '443' : '80');
    return tests.some((test) => test(host, port));
  };
}

function entryTest(entry: string): Test {
  if (entry === '*') return () => true;
  const [, place = entry, onlyPort] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  const covers = rangeTest(place) ?? domainTest(place);
  return (host, port) => (!onlyPort || onlyPort === port) && covers(host);
}

function rangeTest(text: string): ((host: string) => boolean) | undefined {
  const [, base = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(text) ?? [];
  const width = base.includes(':') ? 128 : 32;
  const bits = Number(prefix ?? width);
  if (!isIP(base) || bits > width) return undefined;
  const range = new BlockList();
  range.addSubnet(base, bits, familyOf(base));
  return (host) => isIP(host) !== 0 && range.check(host, familyOf(host));
}

function domainTest(text: string): (host: string) => boolean {
  const domain = domainToASCII(text.replace(/^\*?\.|\.$/g, ''));
  return (host) => !isIP(host) && `.${host}`.endsWith(`.${domain}`);
}
