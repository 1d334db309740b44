// The other crawlers: how each is installed, into a folder of its own, and how it is run.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { outputOf, root, which } from '../../../scripts/setup/shell.mjs';

const HOME = resolve(process.env.WEFT_BENCH_PEERS || join(root, '.tools', 'peers'));
const beside = (file) => fileURLToPath(new URL(file, import.meta.url));

function run(cwd, [program, ...args]) {
  const { status, error } = spawnSync(program, args, { cwd, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(error ? `${program} is not on PATH` : `${program} failed`);
}

/** The system's program, or Debian's package with the libraries that it lacks, unpacked without root. */
function debian(name, flags) {
  const folder = join(HOME, name);
  const lib = join(folder, 'usr/lib');
  const program = () => {
    const unpacked = which(name, [join(folder, 'usr/bin')]);
    const libraries = existsSync(lib) ? [lib, ...readdirSync(lib).map((each) => join(lib, each))] : [];
    return unpacked ? ['env', `LD_LIBRARY_PATH=${libraries.join(':')}`, unpacked] : [name];
  };
  return {
    version: () => /Wget2? (\S+)/.exec(outputOf([...program(), '--version']))?.[1],
    install() {
      const plan = outputOf(['apt-get', 'install', '--simulate', '--no-install-recommends', name]);
      run(folder, ['apt-get', 'download', ...(plan.match(/(?<=^Inst )\S+/gm) ?? [name])]);
      for (const file of readdirSync(folder)) if (file.endsWith('.deb')) run(folder, ['dpkg', '-x', file, '.']);
    },
    command: ({ seedsFile, certificate }) => [
      ...program(),
      ...['--quiet', '--recursive', '--level=inf', `--input-file=${seedsFile}`, ...flags],
      ...(certificate ? [`--ca-certificate=${certificate}`] : []),
    ],
    // 8 says that some link was broken.
    goodCodes: [0, 8],
  };
}

/** A package that the file of the peer's name runs. No install script runs, so no browser is downloaded. */
function npm(name, packageName, range, alsoNeeded = []) {
  const folder = join(HOME, name);
  const manifest = join(folder, 'node_modules', packageName, 'package.json');
  return {
    version: () => existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version,
    install() {
      writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
      const flags = ['--prefix', folder, '--no-audit', '--no-fund', '--ignore-scripts'];
      run(folder, ['npm', 'install', ...flags, `${packageName}@${range}`, ...alsoNeeded]);
    },
    command: ({ seedsFile }) => [process.execPath, beside(`${name}.mjs`), folder, seedsFile],
  };
}

const tunedPlaywright = npm('crawlee-playwright', '@crawlee/playwright', '3', ['playwright@1']);

export const peers = {
  crawlee: npm('crawlee', '@crawlee/cheerio', '3'),
  'crawlee-playwright': tunedPlaywright,
  'crawlee-playwright-stock': { ...tunedPlaywright, command: (job) => [...tunedPlaywright.command(job), 'stock'] },
  scrapy: {
    version: () => /Scrapy (\S+)/.exec(outputOf([join(HOME, 'scrapy/bin/scrapy'), 'version']))?.[1],
    install: (folder) => {
      rmSync(folder, { recursive: true });
      run(HOME, [
        'micromamba',
        'create',
        '-qy',
        '-p',
        folder,
        '--override-channels',
        '-c',
        'conda-forge',
        'scrapy>=2.13',
      ]);
    },
    command: ({ seedsFile }) => [
      join(HOME, 'scrapy/bin/scrapy'),
      ...['runspider', beside('spider.py'), '-a', `seeds=${seedsFile}`],
    ],
  },
  'spider-rs': {
    ...npm('spider-rs', '@spider-rs/spider-rs', '0.0.157'),
    bodies: (output) => Number(output.trim().split('\n').at(-1)),
  },
  wget: debian('wget', [
    '--compression=gzip',
    '--follow-tags=a',
    '--warc-file=pages',
    '--delete-after',
    '--no-directories',
  ]),
  wget2: debian('wget2', ['--max-threads=8']),
};

/** The peer as a contestant, installed if need be. One that cannot be is reported and left out. */
export function contestantOf(name) {
  const peer = peers[name];
  try {
    if (!peer.version()) {
      console.error(`Installing ${name} in ${HOME}`);
      mkdirSync(join(HOME, name), { recursive: true });
      peer.install(join(HOME, name));
    }
    const version = peer.version();
    if (!version) throw new Error('it does not run');
    return { ...peer, name, label: `${name} ${version}`, isPeer: true };
  } catch (error) {
    console.log(`${name} is left out, as it could not be installed: ${error.message}.\n`);
    return undefined;
  }
}
