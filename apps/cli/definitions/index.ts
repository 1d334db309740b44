// What each command takes and says of itself. Its code is in ../commands.
import type { Command } from '../command.ts';
import { READ_COMMANDS } from './read.ts';
import { RUN_COMMANDS } from './run.ts';
import { STEER_COMMANDS } from './steer.ts';
import { WRITE_COMMANDS } from './write.ts';

export const COMMANDS: readonly Command[] = [...RUN_COMMANDS, ...WRITE_COMMANDS, ...STEER_COMMANDS, ...READ_COMMANDS];
