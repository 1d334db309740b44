// npm run test:scale [-- FILTER]: the tests that need SeaweedFS, Valkey and network namespaces.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fail, root, run, SetupError, say, which } from '../../scripts/setup/shell.mjs';

const PREFIX = join(root, '.tools', 'scale');
const PACKAGES = { weed: 'seaweedfs', 'valkey-server': 'valkey-server' };

// The tests get a network and a process tree of their own. Nothing in there can reach out, and the kernel removes all
// of it, the namespaces that a test made too, when the first process ends or is killed.
const ISOLATE = ['unshare', '--net', '--pid', '--fork', '--kill-child', '--mount-proc', 'sh', '-c'];
const PREPARE = 'ip link set lo up && mkdir -p /run/netns && mount -t tmpfs tmpfs /run/netns';
const TRY = 'ip netns add far && ip link add hub type bridge && ip link add near type veth peer name eth0 netns far';

function install() {
  const lacks = () => Object.keys(PACKAGES).some((program) => !existsSync(join(PREFIX, 'bin', program)));
  if (!lacks()) return;
  const conda = ['micromamba', 'mamba', 'conda'].find((program) => which(program));
  const names = Object.values(PACKAGES);
  if (!conda) throw new SetupError(`These tests get ${names.join(' and ')} from conda-forge. Install micromamba.`);
  say(`Installing ${names.join(' and ')} into ${PREFIX}`);
  rmSync(PREFIX, { recursive: true, force: true });
  run([conda, 'create', '-q', '-y', '-p', PREFIX, '--override-channels', '-c', 'conda-forge', ...names]);
  if (lacks()) throw new SetupError(`${conda} could not install ${names.join(' and ')}.`);
}

function whyNoNamespaces() {
  if (process.platform !== 'linux') return 'this is not Linux';
  if (process.getuid() !== 0) return 'this is not root';
  if (!(which('ip') && which('wget')) && which('apt-get')) {
    run(['apt-get', 'update', '-q']);
    run(['apt-get', 'install', '-q', '-y', '--no-install-recommends', 'iproute2', 'wget'], {
      DEBIAN_FRONTEND: 'noninteractive',
    });
  }
  const [program, ...args] = ISOLATE;
  const { status, stderr, error } = spawnSync(program, [...args, `${PREPARE} && ${TRY}`], { encoding: 'utf8' });
  return status === 0 ? undefined : `they cannot be made here (${error?.message ?? stderr.trim()})`;
}

try {
  install();
  const whyNot = whyNoNamespaces();
  if (whyNot && process.env.CI === 'true') throw new SetupError(`CI needs network namespaces, and ${whyNot}.`);
  const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--config', 'test/scale/vitest.config.ts'];
  const command = [...vitest, ...process.argv.slice(2)];
  const passed = whyNot
    ? run(command, { SCALE_OWN_NETWORK: '' })
    : run([...ISOLATE, `${PREPARE} && "$@"; exit $?`, 'sh', ...command], { SCALE_OWN_NETWORK: 'yes' });
  if (whyNot) say(`Skipped what needs network namespaces, the three machines and compose's SeaweedFS: ${whyNot}.`);
  process.exit(passed ? 0 : 1);
} catch (error) {
  fail(error);
}
