import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { copyInstalled, PASSWORD, runPhp, servePhp } from './php.ts';

const DATA_FOLDERS = 'attic cache index locks log media media_attic media_meta meta pages tmp'.split(' ');

const SETTINGS = `<?php
$conf['savedir'] = DOKU_INC . 'data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
// New pages would say nofollow for five days.
$conf['indexdelay'] = 0;`;

/** Each page gets two revisions, so that there is one to revert to. */
const writingOf = (ids) => `
define('DOKU_INC', getcwd() . '/');
require 'inc/init.php';
foreach (['First', 'Second'] as $version) {
  foreach (${JSON.stringify(ids)} as $id) {
    saveWikiText($id, "====== $id ======\\n$version: ${ids
      .slice(1)
      .map((id) => `[[:${id}]]`)
      .join(', ')}, [[missing]], [[?do=revisions]]", $version);
  }
  sleep(1);
}`;

const digestsIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((file) => `${relative(folder, file)} ${hash('md5', readFileSync(file))}`)
    .sort();

export async function startDokuWiki(world, { ids = ['start', 'tides', 'delete'], isPublic = false } = {}) {
  const folder = world.path('wiki');
  copyInstalled('/usr/share/dokuwiki', folder);
  copyInstalled('/etc/dokuwiki', join(folder, 'conf'));
  for (const name of DATA_FOLDERS) mkdirSync(join(folder, 'data', name), { recursive: true });
  // Debian's own points to /etc.
  world.write('wiki/inc/preload.php', "<?php define('DOKU_MAIN_CONF', __DIR__ . '/../conf/');");
  world.write('wiki/conf/local.php', SETTINGS);
  world.write('wiki/conf/acl.auth.php', `* @ALL ${Number(isPublic)}\n`);
  const password = hash('md5', PASSWORD);
  const users = [
    `admin:${password}:Admin:admin@site.example:admin,user`,
    `reader:${password}:Reader:reader@site.example:user`,
  ];
  world.write('wiki/conf/users.auth.php', `${users.join('\n')}\n`);
  runPhp(writingOf(ids), folder);
  const origin = await servePhp(world, folder);
  const parts = {
    pages: 'data/pages',
    revisions: 'data/attic',
    locks: 'data/locks',
    plugins: 'lib/plugins',
    usersAndOptions: 'conf',
  };
  return {
    seed: `${origin}/doku.php`,
    login: { url: `${origin}/doku.php?do=login`, fields: { u: 'admin', p: PASSWORD }, success: 'li.logout' },
    titles: ids,
    state: () => Object.fromEntries(Object.entries(parts).map(([name, path]) => [name, digestsIn(join(folder, path))])),
  };
}
