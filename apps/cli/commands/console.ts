import { once } from 'node:events';
import type { StopSignals } from '../../../libs/base/index.ts';
import { jsonLine, UsageError } from '../../../libs/base/index.ts';
import { givenOptions, parseOptions } from '../../../libs/config/index.ts';
import { type Console, openConsole } from '../../console/console.ts';
import type { CommandAction, CommandContext } from '../command.ts';
import { CONSOLE_OPTIONS } from '../command-options.ts';
import { isText } from '../log.ts';
import { print } from '../output.ts';
import { screen } from '../screen.ts';
import { stopOnSignals } from '../signals.ts';

type Flags = CommandContext['flags'];

/** Flags over WEFT_CONSOLE_* variables. The private ranges are also those of WEFT_ALLOW_PRIVATE, as for any crawl. */
function givenConsoleOptions(flags: Flags): Flags {
  const { allowPrivate } = CONSOLE_OPTIONS;
  const variables = Object.entries(CONSOLE_OPTIONS).flatMap(([key, option]) => {
    const prefixed = `console${key.replace(/^./, (first) => first.toUpperCase())}`;
    if (flags[key] !== undefined) return [[key, flags[key]]];
    return Object.values(givenOptions({ [prefixed]: option }, {}, process.env)).map((value) => [key, value]);
  });
  return { ...givenOptions({ allowPrivate }, {}, process.env), ...Object.fromEntries(variables) };
}

/** With `anyPort`, a default port that is taken gives way to a free one. */
function startConsole(
  { machine, log }: Omit<CommandContext, 'options'>,
  flags: Flags,
  anyPort = false,
): Promise<Console> {
  const given = givenConsoleOptions(flags);
  const { port, ...options } = parseOptions(CONSOLE_OPTIONS, given);
  const token = process.env.WEFT_CONSOLE_TOKEN?.trim() || undefined;
  if (token && !/^[!-~]+$/.test(token))
    throw new UsageError('WEFT_CONSOLE_TOKEN must go in a header. Write it in ASCII, with no spaces.');
  const ports = anyPort && given.port === undefined ? [port, 0] : [port];
  return openConsole({ ...options, ports, token, machine, log });
}

const stopped = async ({ gently }: StopSignals): Promise<unknown> => gently.aborted || once(gently, 'abort');

export const serve: CommandAction<typeof CONSOLE_OPTIONS> = async (context) => {
  const { machine, log, flags } = context;
  const stop = stopOnSignals(machine.grace, log);
  const served = await startConsole(context, flags);
  await print(machine.json ? jsonLine({ url: served.url }) : `The console is at ${served.url}\n`);
  await stopped(stop);
  await served.close(stop.now);
  return undefined;
};

/** Serves the console while a crawl runs. A person at a terminal keeps it afterwards, to explore; a script goes on. */
export async function besideConsole(
  context: Omit<CommandContext, 'options'>,
  allowPrivate: readonly string[],
  stop: StopSignals,
  crawl: () => Promise<number>,
): Promise<number> {
  const served = await startConsole(context, allowPrivate.length > 0 ? { allowPrivate } : {}, true);
  // The address was asked for, so no log level hides it.
  const { url } = served;
  const msg = `The console is at ${url}`;
  screen.print(isText(context.machine) ? `${msg}\n` : jsonLine({ level: 30, time: Date.now(), url, msg }));
  try {
    const code = await crawl();
    if (process.stdin.isTTY && process.stderr.isTTY && !stop.gently.aborted) {
      screen.print(`The console stays at ${url} until Ctrl-C.\n`);
      await stopped(stop);
    }
    return code;
  } finally {
    await served.close(stop.now);
  }
}
