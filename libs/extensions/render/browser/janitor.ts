import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * It makes the folder, reads the browser's id, and waits for its input to close. Its own process group keeps it
 * alive through a signal to Weft's.
 */
const SCRIPT = `
trap '' HUP INT TERM PIPE
folder=$(mktemp -d "$1/weft-browser-XXXXXX") || exit
echo "$folder"
if read -r browser; then read -r _ || kill -9 "$browser"; else sleep 1; fi
for try in 1 2 3 4 5; do sleep 0.1; rm -rf "$folder" && break; done`;

/** A shell that outlives this process, however that ends, to kill a browser and remove its folder. */
export interface Janitor {
  readonly folder: string;
  watch(pid: number): void;
  /** Resolves once the folder is gone. A browser that has exited is not killed, as its id may be another's by now. */
  cleanUp(hasBrowserExited: boolean): Promise<void>;
}

export async function startJanitor(temporary: string): Promise<Janitor> {
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'weft-janitor', temporary], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  shell.stdin.on('error', () => {});
  const exited = once(shell, 'close');
  const [line] = await Promise.race([once(shell.stdout, 'data'), exited]);
  if (!Buffer.isBuffer(line)) throw new Error(`no folder can be made in ${temporary}`);
  return {
    folder: line.toString().trim(),
    watch: (pid) => void shell.stdin.write(`${pid}\n`),
    async cleanUp(hasBrowserExited) {
      shell.stdin.end(hasBrowserExited ? '\n' : '');
      await exited;
    },
  };
}
