import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { serveSite } from './site.ts';

export const SECRET = `whsec_${Buffer.from('a secret of thirty-two bytes, ok').toString('base64')}`;

/** A webhook's receiver. It refuses a wrong signature, and answers the others as `answer` says. */
export async function serveReceiver(answer = (_change) => ({ status: 204 })) {
  const receiver = { answer, tries: [], taken: [] };
  const site = await serveSite({
    '/hook': async ({ incoming, headers }) => {
      const body = await text(incoming);
      let change;
      try {
        change = { id: headers['webhook-id'], ...new Webhook(SECRET).verify(body, headers) };
      } catch {
        return { status: 401 };
      }
      receiver.tries.push(change);
      const reply = await receiver.answer(change);
      if (reply?.status < 300) receiver.taken.push(change);
      return reply;
    },
  });
  return Object.assign(receiver, { url: `${site.origin}/hook`, host: site.host, log: site.log, close: site.close });
}
