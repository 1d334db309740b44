// A real mkdocs-material site, which a test can edit and build again.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { canRun } from './needs.ts';
import { succeed } from './programs.ts';

export const hasMkdocs = canRun(spawnSync('mkdocs', ['--version']).status === 0, 'mkdocs is not on PATH');

const TYPES = { html: 'text/html', xml: 'application/xml' };

/** `publish` builds Markdown pages, given by file name, and serves that build from one instant on. */
export async function mkdocsSite(world) {
  let builds = 0;
  let served = '';
  const site = await world.site({
    '*': ({ path }) => {
      const file = join(served, path.endsWith('/') ? `${path}index.html` : path);
      if (!existsSync(file)) return { status: 404, body: readFileSync(join(served, '404.html')) };
      return { headers: { 'content-type': TYPES[file.split('.').at(-1)] ?? 'text/plain' }, body: readFileSync(file) };
    },
  });
  async function publish(pages) {
    const source = world.path(`mkdocs-${++builds}`);
    mkdirSync(join(source, 'docs'), { recursive: true });
    writeFileSync(
      join(source, 'mkdocs.yml'),
      `site_name: Shop\nsite_url: ${site.url}\ntheme: { name: material, font: false }\n`,
    );
    for (const [name, text] of Object.entries(pages)) writeFileSync(join(source, 'docs', `${name}.md`), text);
    await succeed(world, ['mkdocs', 'build', '--quiet', '--config-file', join(source, 'mkdocs.yml')]);
    served = join(source, 'site');
  }
  return { ...site, publish };
}
