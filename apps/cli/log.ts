import { type Logger, pino } from 'pino';
import { printable } from '../../libs/base/index.ts';
import type { MachineSettings } from '../../libs/config/index.ts';
import { screen } from './screen.ts';

/** Whether standard error is for a person rather than a program. */
export const isText = ({ logFormat }: MachineSettings): boolean =>
  logFormat === 'auto' ? process.stderr.isTTY === true : logFormat === 'text';

const WARN_LEVEL = 40;
const ERROR_LEVEL = 50;

function labelOf(level: number): string {
  if (level >= ERROR_LEVEL) return 'error: ';
  return level >= WARN_LEVEL ? 'warning: ' : '';
}

function writeText(line: string): void {
  const { level, msg = '', err }: { level: number; msg?: string; err?: { stack?: string } } = JSON.parse(line);
  screen.print(`${labelOf(level)}${printable(msg)}\n${err?.stack ? `${err.stack}\n` : ''}`);
}

export const createLog = (machine: MachineSettings): Logger =>
  pino({ level: machine.logLevel }, { write: isText(machine) ? writeText : (line) => screen.print(line) });
