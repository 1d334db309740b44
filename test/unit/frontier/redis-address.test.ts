import { expect, test } from 'vitest';
import { describeRedis, optionsOf } from '../../../libs/frontier/redis/address.ts';

test.each([
  ['unix:///run/redis.sock', { path: '/run/redis.sock' }],
  ['redis://a.test', { host: 'a.test', port: 6379, db: 0 }],
  ['redis://me:p%2Fw:d@[::1]:7000/3', { host: '::1', port: 7000, db: 3, username: 'me', password: 'p/w:d' }],
  ['redis://:p@ss@a.test', { host: 'a.test', password: 'p@ss' }],
  ['rediss://a.test', { tls: { servername: 'a.test' } }],
  [
    'redis+sentinel://:one@a.test,[::1]:1/main/2?sentinelPassword=t+w%26o',
    {
      sentinels: [
        { host: 'a.test', port: 26379 },
        { host: '::1', port: 1 },
      ],
      name: 'main',
      db: 2,
      password: 'one',
      sentinelPassword: 't+w&o',
    },
  ],
])('%s', (url, options) => expect(optionsOf(url)).toMatchObject(options));

test.each([
  ['redis+sentinel://:secret@a.test', /Name the primary/],
  ['redis+sentinel://:secret/x@a.test/main', /%2F/],
  ['redis+sentinel://:secret?x@a.test/main', /%3F/],
  ['redis://:secret%@a.test', /%25/],
  ['redis://:secret@a.test/main', /must be a number/],
  ['redis://:secret@a.test?ca=x', /need TLS/],
  ['rediss://:secret@a.test?ca=/no/such.pem', /Cannot read \/no\/such.pem/],
  ['redis://a.test?pasword=secret', /takes only/],
])('%s is refused, and its password is not repeated', (url, line) => {
  expect(() => optionsOf(url)).toThrow(line);
  expect(() => optionsOf(url)).not.toThrow(/secret/);
});

test('an address is described without its passwords', () => {
  expect(describeRedis('rediss+sentinel://me:one@a:1,b:2/main?sentinelPassword=two')).toBe('rediss+sentinel://a:1,b:2');
});
