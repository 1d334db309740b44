import type { Logger } from 'pino';
import type { MachineSettings, OptionTable, Parsed } from '../../libs/config/index.ts';

export const EXIT_CODES = { done: 0, couldNotRun: 1, usage: 2, failedCheck: 3, stoppedEarly: 130 } as const;

export interface CommandContext<Own extends OptionTable = OptionTable> {
  readonly args: readonly string[];
  /** Every flag that was given, unchecked. */
  readonly flags: Readonly<Record<string, unknown>>;
  /** The command's own options. */
  readonly options: Parsed<Own>;
  readonly machine: MachineSettings;
  readonly log: Logger;
}

/** Gives the exit code, or nothing for 0. */
export type CommandAction<Own extends OptionTable = OptionTable> = (
  context: CommandContext<Own>,
) => Promise<number | undefined>;

/** The action of a command that never logs. */
export type QuietAction<Own extends OptionTable = OptionTable> = (
  context: Omit<CommandContext<Own>, 'log'>,
) => Promise<number | undefined>;

/** A command's code is loaded only when it runs, and the logger only for one that logs, which keeps every start quick. */
type Code<Own extends OptionTable> =
  | { readonly isQuiet?: false; load(): Promise<CommandAction<Own>> }
  | { readonly isQuiet: true; load(): Promise<QuietAction<Own>> };

interface Description<Own extends OptionTable> {
  /** The name and the arguments, as in `add <name> [url...]`. */
  readonly usage: string;
  readonly group: string;
  readonly summary: string;
  readonly examples: readonly string[];
  /** The machine options that it takes, beyond those that every command does. */
  readonly machine?: readonly (keyof MachineSettings)[];
  readonly takesCrawlOptions?: true;
  /** Flags alone: they have no variable. */
  readonly options?: Own;
}

export type Command<Own extends OptionTable = OptionTable> = Description<Own> & Code<Own>;

/** Checks a command's action against its own options, and gives it the type that lets all commands share a list. */
export const command = <Own extends OptionTable>(definition: Command<Own>): Command => definition as unknown as Command;
