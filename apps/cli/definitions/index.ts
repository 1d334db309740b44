// What each command takes and says of itself. Its code is in ../commands.
import type { Command } from '../command.ts';
import { readCommands } from './read.ts';
import { runCommands } from './run.ts';
import { steerCommands } from './steer.ts';
import { writeCommands } from './write.ts';

export const COMMANDS: readonly Command[] = [...runCommands, ...writeCommands, ...steerCommands, ...readCommands];
