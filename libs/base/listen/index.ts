import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { codeOf, messageOf, UserError } from '../errors.ts';

/** Listens on the first of the ports that is free, and gives it. 0 is any. `explain` words the error. */
export async function listen(
  server: Server,
  host: string,
  [port = 0, ...others]: readonly number[],
  explain: (trouble: string) => string,
): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const isTaken = codeOf(error) === 'EADDRINUSE';
    if (isTaken && others.length > 0) return listen(server, host, others, explain);
    const cause = isTaken ? 'another program has that port' : (codeOf(error) ?? messageOf(error));
    throw new UserError(explain(`cannot listen on ${host}:${port} (${cause})`));
  }
}
