import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { certificate } from '../../support/certificate.ts';
import { rawServer, testFetcher } from '../../support/raw-server.ts';

const sayIfResumed = (socket) => socket.end(`HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n${socket.isSessionReused()}`);
const answerOf = ({ body, reason }) => reason ?? String(body);

test.each(['TLSv1.2', 'TLSv1.3'])('a new connection resumes its own host’s session, in %s', async (maxVersion) => {
  const site = await rawServer(sayIfResumed, { tls: { ...certificate, maxVersion } });
  const { get } = testFetcher();
  const answers = [];
  for (const host of ['127.0.0.1', '127.0.0.1', 'localhost', '127.0.0.1', 'localhost']) {
    answers.push(answerOf(await get(`https://${host}:${site.port}/`, { insecure: true })));
  }
  expect(answers).toEqual(['false', 'true', 'false', 'true', 'true']);
});

test.each(['TLSv1.2', 'TLSv1.3'])('no session gets a bad certificate past its check, in %s', async (maxVersion) => {
  const site = await rawServer(sayIfResumed, { tls: { ...certificate, maxVersion } });
  const { get } = testFetcher();
  const answers = [];
  for (const insecure of [true, false, false]) answers.push(answerOf(await get(site.url, { insecure })));
  expect(answers).toEqual(['false', 'bad-certificate', 'bad-certificate']);
});

test('a server that breaks off a resumption gets a full handshake', async () => {
  const site = await rawServer(sayIfResumed, { tls: certificate });
  let firstHelloBytes = 0;
  let brokenOff = 0;
  const front = createServer((socket) => {
    socket.on('error', () => {});
    socket.once('data', (hello) => {
      firstHelloBytes ||= hello.length;
      // A hello that carries a session is the longer one.
      if (hello.length > firstHelloBytes) {
        brokenOff++;
        socket.destroy();
        return;
      }
      const back = connect(site.port, '127.0.0.1').on('error', () => {});
      back.write(hello);
      socket.pipe(back).pipe(socket);
    });
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void front.close());
  const { get } = testFetcher();
  const ask = async () => answerOf(await get(`https://127.0.0.1:${front.address().port}/`, { insecure: true }));
  expect([await ask(), await ask()]).toEqual(['false', 'false']);
  expect(brokenOff).toBe(1);
});
