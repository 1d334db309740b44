import { type Logger, pino } from 'pino';
import { printable } from '../../libs/base/index.ts';
import type { MachineSettings } from '../../libs/config/index.ts';
import { screen } from './screen.ts';

/** Whether standard error is for a person rather than a program. */
export const isText = ({ logFormat }: MachineSettings): boolean =>
  logFormat === 'auto' ? process.stderr.isTTY === true : logFormat === 'text';

function writeText(line: string): void {
  const { level, msg = '', err }: { level: number; msg?: string; err?: { stack?: string } } = JSON.parse(line);
  const label = level >= 50 ? 'error: ' : level >= 40 ? 'warning: ' : '';
  screen.print(`${label}${printable(msg)}\n${err?.stack ? `${err.stack}\n` : ''}`);
}

export const createLog = (machine: MachineSettings): Logger =>
  pino({ level: machine.logLevel }, { write: isText(machine) ? writeText : (line) => screen.print(line) });
