// Set-up's decisions, in a miniature project on a PATH that holds only stand-ins, so that nothing is installed.
// test/install runs it with the real npm.
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe } from 'vitest';
import { launch } from '../support/programs.ts';
import { root, test } from '../support/world.ts';

const BROWSER = 'libs/extensions/render/browser';
const server = (version) => `echo "Redis server v=${version} sha=0"`;
const installs = (path, version) =>
  `/bin/mkdir -p ${dirname(path)}; printf '#!/bin/sh\\n%s\\n' '${server(version)}' > ${path}; /bin/chmod +x ${path}`;
const offers = (version) => `[ "$2" != redis-server ] || echo "  Candidate: 5:${version}-1"`;

function project(world, programs = { 'redis-server': server('7.0.15') }) {
  const put = (file, text, mode = 0o644) => {
    mkdirSync(dirname(world.path(file)), { recursive: true });
    writeFileSync(world.path(file), text, { mode });
  };
  const lock = (version) => {
    const packages = { '': {}, 'node_modules/a': { version }, 'node_modules/b': { version, optional: true } };
    put('package-lock.json', JSON.stringify({ packages }));
    put('locked.json', JSON.stringify({ version }));
  };
  const npm = 'echo noise; /bin/mkdir -p node_modules/a; /bin/cp locked.json node_modules/a/package.json';
  for (const [name, body] of Object.entries({ npm, chromium: '', ...programs })) {
    const record = /server|apt-cache/.test(name) ? '' : `echo "${name} $*" >> ${world.path('calls')}`;
    put(`bin/${name}`, `#!/bin/sh\n${record}\n${body}\n`, 0o755);
  }
  cpSync(join(root, 'scripts'), world.path('scripts'), { recursive: true });
  for (const name of ['find.js', 'install.js']) {
    put(`built/${BROWSER}/${name}`, `export * from ${JSON.stringify(join(root, 'dist', BROWSER, name))};`);
  }
  put('built/package.json', '{ "type": "module" }');
  const build = "fs.cpSync('built', 'dist', { recursive: true }); fs.appendFileSync('calls', 'build\\n');";
  put('scripts/build.mjs', `import fs from 'node:fs'; ${build} process.exit(+fs.existsSync('libs/broken.ts'));`);
  put('libs/one.ts', '1');
  lock('1.0.0');
  const setUp = async ({ uid = 0, args = [] } = {}) => {
    const user = `--import=data:text/javascript,process.getuid=()=>${uid}`;
    const command = [process.execPath, user, 'scripts/setup.mjs', ...args];
    const run = await launch(world, command, { env: { PATH: world.path('bin') } }).ended;
    const calls = existsSync(world.path('calls')) ? world.read('calls').trim().split('\n') : [];
    return { ...run, calls: calls.map((call) => call.replace(/^npm ci .*/, 'npm ci')) };
  };
  const again = (options) => {
    rmSync(world.path('calls'), { force: true });
    return setUp(options);
  };
  return { put, lock, setUp, again };
}

describe.concurrent('npm run setup', () => {
  test('installs and builds once, on standard error, and again only what changed', async ({ world, expect }) => {
    const { put, lock, again } = project(world);
    expect(await again()).toMatchObject({ code: 0, stdout: '', calls: ['npm ci', 'build'] });
    expect(await again()).toMatchObject({ code: 0, stderr: '', calls: [] });
    put('libs/one.ts', '2');
    expect((await again()).calls).toEqual(['build']);
    rmSync(world.path('libs/one.ts'));
    expect((await again()).calls).toEqual(['build']);
    lock('2.0.0');
    expect((await again()).calls).toEqual(['npm ci', 'build']);
  });

  test('takes turns with others, and is not held up by one that died', async ({ world, expect }) => {
    const { setUp } = project(world);
    mkdirSync(world.path('.tools'));
    symlinkSync('99999999', world.path('.tools/setup.lock'));
    expect((await setUp()).calls).toEqual(['npm ci', 'build']);
    for (const made of ['calls', 'dist', 'node_modules']) rmSync(world.path(made), { recursive: true });
    for (const run of await Promise.all([setUp(), setUp(), setUp()])) {
      expect(run).toMatchObject({ code: 0, calls: ['npm ci', 'build'] });
    }
  });

  test('leaves a linked node_modules alone', async ({ world, expect }) => {
    const { setUp } = project(world);
    mkdirSync(world.path('shared'));
    symlinkSync('shared', world.path('node_modules'));
    expect(await setUp()).toMatchObject({ code: 0, calls: ['build'], stderr: expect.stringContaining('is a link') });
  });

  test('does not take a failed build for done', async ({ world, expect }) => {
    const { put, again } = project(world);
    put('libs/broken.ts', '');
    await again();
    expect(await again()).toMatchObject({ code: 1, calls: ['build'], stderr: expect.stringContaining('build failed') });
  });

  test('puts a server from conda-forge in .tools when the one on PATH is too old', async ({ world, expect }) => {
    const micromamba = installs('.tools/redis/bin/redis-server', '8.2.0');
    const { again } = project(world, { 'redis-server': server('6.0.16'), micromamba, 'apt-get': '' });
    const { code, calls, stderr } = await again();
    expect([code, calls.length]).toEqual([0, 3]);
    expect(calls[2]).toMatch(/^micromamba create .*\.tools\/redis --override-channels -c conda-forge redis-server$/);
    expect(stderr).toMatch(/older than Redis 7\.\nweft: Installing a Redis server: micromamba/);
    expect(await again()).toMatchObject({ code: 0, calls: [] });
  });

  test('uses Valkey behind an old Redis', async ({ world, expect }) => {
    const { setUp } = project(world, { 'redis-server': server('6.2.0'), 'valkey-server': server('8.1.0') });
    expect(await setUp()).toMatchObject({ code: 0, calls: ['npm ci', 'build'] });
    expect(world.read('.tools/redis/bin/redis-server')).toContain('8.1.0');
  });

  test('tries the next way when one fails', async ({ world, expect }) => {
    const dnf = `[ "$3" = redis ] || exit 1; ${installs('bin/redis-server', '7.2.0')}`;
    const { code, calls } = await project(world, { brew: 'exit 1', dnf }).setUp();
    expect([code, ...calls.slice(2)]).toEqual([
      0,
      'brew install redis',
      'dnf install -y valkey',
      'dnf install -y redis',
    ]);
  });

  test('uses sudo only when allowed', async ({ world, expect }) => {
    const apt = { 'apt-get': installs('bin/redis-server', '7.0.15'), 'apt-cache': offers('7.0.15') };
    const { again } = project(world, { ...apt, sudo: '"$@"' });
    const refused = await again({ uid: 1000 });
    expect(refused).toMatchObject({ code: 1, calls: ['npm ci', 'build'] });
    expect(refused.stderr).toMatch(/Run: sudo apt-get update && sudo apt-get install .*redis-server\n$/);
    const allowed = await again({ uid: 1000, args: ['--yes'] });
    expect([allowed.code, allowed.calls[0]]).toEqual([0, 'sudo apt-get update']);
  });

  // A Mac's browsers are found off the PATH.
  test.runIf(process.platform === 'linux')('installs a browser only when asked', async ({ world, expect }) => {
    const installer = installs('bin/chromium-headless-shell', '');
    const managers = { 'apt-get': installer, snap: installer, sudo: '"$@"' };
    const { again } = project(world, { 'redis-server': server('7.0.15'), ...managers });
    rmSync(world.path('bin/chromium'));
    const stderr = expect.stringMatching(/needs Chromium or Chrome\. Run: sudo .* install .*chromium/);
    expect(await again({ uid: 1000, args: ['--yes'] })).toMatchObject({ code: 0, calls: ['npm ci', 'build'], stderr });
    expect(await again({ uid: 1000, args: ['--browser'] })).toMatchObject({ code: 1, calls: [], stderr });
    const allowed = await again({ uid: 1000, args: ['--browser', '--yes'] });
    expect([allowed.code, allowed.calls.at(-1)]).toEqual([0, expect.stringMatching(/ install .*chromium/)]);
    expect(await again({ args: ['--browser'] })).toMatchObject({ code: 0, calls: [], stderr: '' });
  });

  test('installs no package that is too old, and says what to do', async ({ world, expect }) => {
    const run = await project(world, { 'apt-get': '', 'apt-cache': offers('6.0.16') }).setUp();
    expect(run).toMatchObject({ code: 1, calls: ['npm ci', 'build'] });
    expect(run.stderr).toMatch(/weft: Weft needs Redis 7 or later, or Valkey\. Install one.*\n$/);
  });
});
