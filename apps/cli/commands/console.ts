import { once } from 'node:events';
import { givenOptions, parseOptions } from '../../../libs/config/index.ts';
import { UsageError } from '../../../libs/errors/index.ts';
import { jsonLine } from '../../../libs/terminal/index.ts';
import type { Stop } from '../../../libs/waiting/index.ts';
import { type Console, openConsole } from '../../console/console.ts';
import type { Action, Context } from '../command.ts';
import { consoleOptions } from '../menu/run.ts';
import { print } from '../output.ts';
import { stopOnSignals } from '../signals.ts';

type Flags = Context['flags'];

/** Flags over WEFT_CONSOLE_* variables. The private ranges are also those of WEFT_ALLOW_PRIVATE, as for any crawl. */
function givenConsoleOptions(flags: Flags): Flags {
  const { allowPrivate } = consoleOptions;
  const variables = Object.entries(consoleOptions).flatMap(([key, option]) => {
    const prefixed = `console${key.replace(/^./, (first) => first.toUpperCase())}`;
    if (flags[key] !== undefined) return [[key, flags[key]]];
    return Object.values(givenOptions({ [prefixed]: option }, {}, process.env)).map((value) => [key, value]);
  });
  return { ...givenOptions({ allowPrivate }, {}, process.env), ...Object.fromEntries(variables) };
}

/** With `anyPort`, a default port that is taken gives way to a free one. */
export function startConsole(
  { machine, log }: Omit<Context, 'options'>,
  flags: Flags,
  anyPort = false,
): Promise<Console> {
  const given = givenConsoleOptions(flags);
  const { port, ...options } = parseOptions(consoleOptions, given);
  const token = process.env.WEFT_CONSOLE_TOKEN?.trim() || undefined;
  if (token && !/^[!-~]+$/.test(token))
    throw new UsageError('WEFT_CONSOLE_TOKEN must go in a header. Write it in ASCII, with no spaces.');
  const ports = anyPort && given.port === undefined ? [port, 0] : [port];
  return openConsole({ ...options, ports, token, machine, log });
}

export async function serveUntil(stop: Stop, served: Console): Promise<void> {
  if (!stop.gently.aborted) await once(stop.gently, 'abort');
  await served.close(stop.now);
}

export const serve: Action<typeof consoleOptions> = async (context) => {
  const { machine, log, flags } = context;
  const stop = stopOnSignals(machine.grace, log);
  const served = await startConsole(context, flags);
  await print(machine.json ? jsonLine({ url: served.url }) : `The console is at ${served.url}\n`);
  await serveUntil(stop, served);
  return undefined;
};
