import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { resumeOptions, settingsOf } from '../../../libs/config/index.ts';
import { checkWebhook, prepareWebhook } from '../../../libs/control/coordinator/webhook.ts';
import { WebhookService } from '../../../libs/control/webhook/index.ts';
import { webhookReportOf } from '../../../libs/control/webhook-report.ts';
import { SECRET, serveReceiver } from '../../support/receiver.ts';
import { until } from '../../support/until.ts';
import { day, version, watchedCrawl } from '../../support/versions.ts';

const changed = (path, text) => version(path, text, { change: 'changed', fetchedAt: day(2) });
const linesOf = (changes) => changes.map(({ url, diff }) => `${new URL(url).pathname} ${/^\+(.*)/m.exec(diff)[1]}`);

async function watched(answer, { isOperators = true, ...more } = {}) {
  const receiver = await serveReceiver(answer);
  onTestFinished(receiver.close);
  const { folder, revisit } = await watchedCrawl([version('/a', 'Zero'), version('/b', 'Zero')]);
  await revisit(changed('/a', 'Before the webhook'));
  const options = { recrawl: '1h', webhook: receiver.url, ...more };
  await prepareWebhook(folder, { stored: {}, options, isOperators });
  const seen = { status: undefined };
  function start() {
    const service = new WebhookService({
      folder,
      settings: settingsOf(options),
      variables: { WEFT_WEBHOOK_SECRET: SECRET },
      log: pino({ level: 'silent' }),
      signal: new AbortController().signal,
      onStatus: async (status) => void Object.assign(seen, { status }),
    });
    onTestFinished(() => service.end({ sendsRest: false }));
    return service;
  }
  return { receiver, revisit, start, seen };
}

test('each later change is sent once and signed, by one of two senders, and the rest at the end', async () => {
  const { receiver, revisit, start, seen } = await watched();
  const senders = [start(), start()];
  await revisit(changed('/a', 'One'));
  await until(() => seen.status?.delivered === 1);
  await revisit(changed('/b', 'Two'));
  await Promise.all(senders.map((sender) => sender.end({ sendsRest: true })));
  expect(linesOf(receiver.tries)).toEqual(['/a One', '/b Two']);
  expect(Object.keys(receiver.taken[0])).toEqual(['id', 'crawl', 'cursor', 'at', 'url', 'change', 'diff']);
  expect(seen.status).toEqual({ delivered: 2, waiting: 0, oldestAt: null, trouble: null });
});

test('a change that is refused holds up its own URL alone, and is sent again after a restart', async () => {
  const { receiver, revisit, start, seen } = await watched(({ diff }) => ({
    status: diff.includes('+One') ? 500 : 200,
  }));
  await revisit(changed('/a', 'One'));
  await revisit(changed('/a', 'Two'), changed('/b', 'Three'));
  const first = start();
  await until(() => seen.status?.delivered === 1);
  await first.end({ sendsRest: false });
  expect(linesOf(receiver.taken)).toEqual(['/b Three']);
  expect(linesOf(receiver.tries)).not.toContain('/a Two');
  expect(webhookReportOf({ webhook: seen.status, state: 'running', now: Date.parse(day(2)) + 5000 }).behind).toBe(
    'The webhook is behind by 2 changes, the oldest found 5 s ago. The last try was answered with 500.',
  );

  receiver.answer = () => ({ status: 200 });
  await start().end({ sendsRest: true });
  expect([...new Set(linesOf(receiver.taken))]).toEqual(['/b Three', '/a One', '/a Two']);
  expect(new Set(receiver.tries.map(({ id }) => id)).size).toBe(3);
  expect(seen.status).toMatchObject({ waiting: 0, trouble: null });
});

test('a failure is tried again, and a request that is cut off comes again', async () => {
  const answers = [{ status: 302, headers: { location: '/elsewhere' } }, undefined];
  const { receiver, revisit, start } = await watched(() => (answers.length > 0 ? answers.shift() : { status: 200 }));
  await revisit(changed('/a', 'One'));
  const first = start();
  await until(() => receiver.tries.length === 2);
  await first.end({ sendsRest: false });
  await start().end({ sendsRest: true });
  expect(linesOf(receiver.taken)).toEqual(['/a One']);
  expect(new Set(receiver.log.map(({ path }) => path))).toEqual(new Set(['/hook']));
});

test("a long Retry-After ends the sending at a crawl's end", async () => {
  const { receiver, revisit, start, seen } = await watched(() => ({ status: 429, headers: { 'retry-after': '600' } }));
  await revisit(changed('/a', 'One'));
  await start().end({ sendsRest: true });
  expect(receiver.tries).toHaveLength(1);
  expect(webhookReportOf({ webhook: seen.status, state: 'finished', now: 0 }).behind).toContain('started again');
});

test("a webhook that is not the operator's passes the address guard", async () => {
  const guarded = await watched(undefined, { isOperators: false });
  await guarded.revisit(changed('/a', 'One'));
  guarded.start();
  await until(() => guarded.seen.status?.trouble?.includes('private-address'));
  expect(guarded.receiver.log).toEqual([]);

  const allowed = await watched(undefined, { isOperators: false, allowPrivate: '127.9.0.0/16' });
  await allowed.revisit(changed('/a', 'One'));
  await allowed.start().end({ sendsRest: true });
  expect(allowed.receiver.taken).toHaveLength(1);
});

test('a webhook that cannot be sent is refused, and no message repeats a secret', async () => {
  const options = { webhook: 'https://hooks.example/' };
  await expect(checkWebhook(options, {})).rejects.toThrow('WEFT_WEBHOOK_SECRET is not set here');
  await expect(checkWebhook(options, { WEFT_WEBHOOK_SECRET: 'hunter2' })).rejects.toThrow(
    /^(?!.*hunter2).*24 or more bytes/,
  );
  const variables = { WEFT_WEBHOOK_SECRET: SECRET, HOOK: 'ftp://hunter2' };
  await expect(checkWebhook({ webhook: `$\{HOOK}` }, variables)).rejects.toThrow(
    /^--webhook: this is not an http[^2]*$/,
  );
  expect(() => settingsOf({ webhook: 'https://me:hunter2@hooks.example/' })).toThrow(/^[^2]*password[^2]*$/);
  expect(() => resumeOptions('site', undefined, options)).toThrow('--webhook needs --recrawl');
  expect(resumeOptions('site', { ...options, recrawl: '1h' }, { ...options, recrawl: 'off' })).toMatchObject(options);
});
