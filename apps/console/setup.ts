import type { Logger } from 'pino';
import type { MachineSettings } from '../../libs/config/index.ts';

/** What the operator lets a request ask for, beyond the options that are harmless. */
export interface AllowList {
  readonly allowPrivate: readonly string[];
  /** As the operator wrote them. */
  readonly allowPlugin: readonly string[];
  readonly allowVariable: readonly string[];
  readonly allowOption: readonly string[];
}

export interface ConsoleSetup extends AllowList {
  readonly host: string;
  /** Tried in order. 0 is any that is free. */
  readonly ports: readonly number[];
  readonly allowHost: readonly string[];
  readonly token: string | undefined;
  readonly machine: MachineSettings;
  readonly log: Logger;
}
