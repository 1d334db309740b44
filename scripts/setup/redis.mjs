import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { agrees, outputOf, root, run, SetupError, say, which } from './shell.mjs';

const LEAST_VERSION = 7;
const SERVERS = ['redis-server', 'valkey-server'];
const PREFIX = join(root, '.tools', 'redis');
const BIN = join(PREFIX, 'bin');

/** A PATH on which the server that set-up got comes before an older one of the system's. */
export const pathWithRedis = () => [BIN, process.env.PATH].join(delimiter);

const versionOf = (server) => Number(/ v=(\d+)/.exec(outputOf([server, '--version']))?.[1]);
const isFit = (server) => server !== undefined && versionOf(server) >= LEAST_VERSION;

/** The servers at hand. Weft runs the first. */
const servers = () => SERVERS.flatMap((name) => which(name, pathWithRedis().split(delimiter)) ?? []);

/** True if Weft will find a fit server. Valkey behind an old Redis is linked in front of it. */
function settle() {
  const found = servers();
  const fit = found.find(isFit);
  if (fit && fit !== found[0]) {
    mkdirSync(BIN, { recursive: true });
    rmSync(join(BIN, SERVERS[0]), { force: true });
    symlinkSync(fit, join(BIN, SERVERS[0]));
  }
  return fit !== undefined;
}

/** Before its first update apt knows no versions, and any package may do. */
function aptPackage() {
  const offered = (name) => /Candidate: (?:\d+:)?(\d+)/.exec(outputOf(['apt-cache', 'policy', name]))?.[1];
  const known = SERVERS.filter(offered);
  return known.length === 0 ? SERVERS[0] : known.find((name) => offered(name) >= LEAST_VERSION);
}

/** The ways to get a server on this machine, those that change the least first. */
function* installers() {
  const conda = ['micromamba', 'mamba', 'conda'].find((program) => which(program));
  const channel = ['--override-channels', '-c', 'conda-forge'];
  if (conda)
    yield { commands: [[conda, 'create', '-q', '-y', '-p', PREFIX, ...channel, 'redis-server']], prefix: true };
  if (which('brew')) yield { commands: [['brew', 'install', 'redis']] };
  const debian = which('apt-get') && aptPackage();
  if (debian) {
    const install = ['apt-get', 'install', '-y', '--no-install-recommends', debian];
    yield { commands: [['apt-get', 'update'], install], needsRoot: true };
  }
  if (!which('dnf')) return;
  for (const name of ['valkey', 'redis']) yield { commands: [['dnf', 'install', '-y', name]], needsRoot: true };
}

/** With `yes`, sudo is used without asking. */
export const redis = ({ yes = false } = {}) => ({
  isDone: () => isFit(servers()[0]),
  async perform() {
    if (settle()) return;
    const [old] = servers();
    say(old ? `${old} is older than Redis ${LEAST_VERSION}.` : 'Neither redis-server nor valkey-server is on PATH.');
    let advice;
    for (const { commands, needsRoot, prefix } of installers()) {
      const sudo = needsRoot && process.getuid?.() !== 0 ? ['sudo'] : [];
      const lines = commands.map((command) => [...sudo, ...command]);
      const written = lines.map((line) => line.join(' ')).join(' && ');
      if (sudo.length > 0 && !(which('sudo') && (yes || (await agrees(`Run ${written}?`))))) {
        advice = written;
        break;
      }
      say(`Installing a Redis server: ${written}`);
      if (prefix) rmSync(PREFIX, { recursive: true, force: true });
      // An update fails for any one broken source, so only the result is judged.
      for (const line of lines) run(line, { DEBIAN_FRONTEND: 'noninteractive' });
      if (settle()) return;
    }
    const fix = advice ? `Run: ${advice}` : 'Install one, or install micromamba and run the command again.';
    throw new SetupError(`Weft needs Redis ${LEAST_VERSION} or later, or Valkey. ${fix}`);
  },
});
