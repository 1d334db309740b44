// Follows the Dockerfile without an engine: a stage is a folder, and this machine's Node stands in for the base image.
import { cpSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { copyCheckout, succeed } from '../support/programs.ts';
import { root } from '../support/world.ts';

const linesOf = (file) =>
  readFileSync(join(root, file), 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

function contextIn(folder) {
  const [first, ...exceptions] = linesOf('.dockerignore');
  if (first !== '*' || !exceptions.every((line) => /^![\w.-]+$/.test(line))) {
    throw new Error('.dockerignore must be * and then the top-level names that are let in.');
  }
  return copyCheckout(folder, (file) => exceptions.includes(`!${file.split('/')[0]}`));
}

const packagesIn = (line) =>
  /apt-get install (.*?)(?: &&|$)/
    .exec(line)[1]
    .split(' ')
    .filter((word) => !word.startsWith('-'));

/** The links in /usr/local/bin hold the stage's own path, and so are made anew. */
async function copyStage(world, from, to) {
  await succeed(world, ['cp', '-RPp', from, to]);
  const bin = join(to, 'usr/local/bin');
  for (const link of readdirSync(bin).map((name) => join(bin, name))) {
    const target = readlinkSync(link).replace(from, to);
    rmSync(link);
    symlinkSync(target, link);
  }
}

/** Gives the stages by name. The one with none is `last`. */
export async function buildImages(world) {
  const context = contextIn(world.path('context'));
  const stages = new Map();
  let stage;
  const inStage = (path, { folder, workdir } = stage) => join(folder, resolve(workdir, path));
  const instructions = {
    async FROM([base, _as, name = 'last']) {
      const parent = stages.get(base);
      const inherited = structuredClone(parent) ?? { workdir: '/', env: {}, user: 'root', packages: [] };
      stage = { ...inherited, folder: world.path(`stage-${name}`) };
      stages.set(name, stage);
      if (parent) await copyStage(world, parent.folder, stage.folder);
      mkdirSync(inStage('/usr/local/bin'), { recursive: true });
    },
    WORKDIR([path]) {
      stage.workdir = path;
      mkdirSync(inStage('.'), { recursive: true });
    },
    COPY(words) {
      const from = words[0].startsWith('--from=') && stages.get(words.shift().slice('--from='.length));
      const target = words.pop();
      for (const source of words) {
        const to = inStage(target.endsWith('/') ? join(target, source) : target);
        cpSync(from ? inStage(source, from) : join(context, source), to, { recursive: true, verbatimSymlinks: true });
      }
    },
    RUN(words) {
      // This machine's packages stand in for the image's.
      if (words[0] === 'apt-get') return stage.packages.push(...packagesIn(words.join(' ')));
      const here = words.map((word) => (word.startsWith('/') ? inStage(word) : word)).join(' ');
      const line = here.replace('-o node -g node', `-o ${process.getuid()} -g ${process.getgid()}`);
      return succeed(world, ['sh', '-c', line], { cwd: inStage('.'), env: stage.env });
    },
    ENV: (pairs) => Object.assign(stage.env, Object.fromEntries(pairs.map((pair) => pair.split('=')))),
    USER: ([user]) => Object.assign(stage, { user }),
    ENTRYPOINT: (words) => Object.assign(stage, { entrypoint: JSON.parse(words.join(' ')) }),
    CMD: (words) => Object.assign(stage, { command: JSON.parse(words.join(' ')) }),
  };
  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(/\s+/);
    await instructions[instruction](words);
  }
  const imageOf = (built) => {
    const [program, ...args] = built.entrypoint ?? [];
    const entrypoint = [inStage(`/usr/local/bin/${program}`, built), ...args];
    return { ...built, home: inStage('/opt/weft', built), entrypoint };
  };
  return Object.fromEntries([...stages].map(([name, built]) => [name, imageOf(built)]));
}
