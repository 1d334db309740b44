#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, messageOf, printable, UsageError, UserError } from '../../libs/base/index.ts';
import { EXIT_CODES } from './command.ts';
import { runProgram } from './program.ts';
import { screen } from './screen.ts';

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT_CODES.done : EXIT_CODES.usage;
  // A system error's message names its cause and path. Anything else is a bug, and its stack is wanted.
  const isPlain = error instanceof UserError || (error instanceof Error && 'syscall' in error);
  screen.print(`weft: ${isPlain || !(error instanceof Error) ? printable(messageOf(error)) : error.stack}\n`);
  return error instanceof UsageError ? EXIT_CODES.usage : EXIT_CODES.couldNotRun;
}

process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? EXIT_CODES.done : report(error)));
process.stderr.on('error', () => {});

const code = await runProgram(process.argv).catch(report);
screen.progress('');
// A hard stop leaves work pending that would keep the process alive, so it exits once its pipes are drained.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit(code);
