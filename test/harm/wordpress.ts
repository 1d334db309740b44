import { execFileSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { copyInstalled, PASSWORD, runPhp, servePhp, startServer } from './php.ts';

const configOf = (origin, socket) => `<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:${socket}');
define('WP_HOME', '${origin}');
define('WP_SITEURL', '${origin}');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';`;

const INSTALL = `
define('WP_INSTALLING', true);
function wp_mail() {}
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Tides', 'admin', 'admin@site.example', true, '', '${PASSWORD}');
wp_create_user('reader', '${PASSWORD}', 'reader@site.example');
foreach (['Neap tides', 'Spring tides', 'How to delete a file'] as $title) {
  $post = wp_insert_post(['post_title' => $title, 'post_content' => 'Text.', 'post_status' => 'publish', 'post_author' => 1]);
  foreach ([0, 1] as $isApproved) {
    wp_insert_comment(['comment_post_ID' => $post, 'comment_content' => 'A comment.', 'comment_approved' => $isApproved]);
  }
}
wp_trash_post(wp_insert_post(['post_title' => 'Old tides', 'post_status' => 'publish', 'post_author' => 1]));`;

const QUERIES = {
  posts: 'SELECT ID, post_type, post_status, post_title, post_modified, MD5(post_content) FROM wp_posts',
  comments: 'SELECT comment_ID, comment_approved, comment_content FROM wp_comments',
  plugins: "SELECT option_value FROM wp_options WHERE option_name = 'active_plugins'",
  users: `SELECT user_login, user_pass, user_email, meta_value FROM wp_users
    JOIN wp_usermeta ON user_id = ID AND meta_key = 'wp_capabilities'`,
  // Transients and `cron` are WordPress's cache and timers.
  options:
    "SELECT option_name, LEFT(option_value, 40), MD5(option_value) FROM wp_options WHERE option_name NOT LIKE '%_transient_%' AND option_name != 'cron'",
  locks: "SELECT post_id, meta_value FROM wp_postmeta WHERE meta_key = '_edit_lock'",
};

async function startDatabase(world) {
  const socket = world.path('mariadb.sock');
  const common = ['--no-defaults', `--datadir=${world.path('mariadb')}`, `--user=${userInfo().username}`];
  execFileSync('mariadb-install-db', [...common, '--auth-root-authentication-method=normal'], { stdio: 'pipe' });
  await startServer(
    world,
    '/usr/sbin/mariadbd',
    [...common, `--socket=${socket}`, '--skip-networking'],
    /ready for connections/,
  );
  const query = (sql) =>
    execFileSync('mariadb', ['--no-defaults', '-uroot', '-S', socket, '-Ne', sql], { encoding: 'utf8' });
  query('CREATE DATABASE wordpress');
  return { socket, rowsOf: (sql) => query(`USE wordpress; ${sql}`).split('\n').filter(Boolean).sort() };
}

/** WordPress makes some options, and the dashboard's empty draft, when anyone first looks at these. */
const FIRST_VISITS = [
  '',
  'wp-admin/',
  'wp-admin/plugins.php',
  'wp-admin/edit-tags.php?taxonomy=category',
  'wp-admin/options-privacy.php?tab=policyguide',
  'wp-admin/options-privacy.php',
];

async function visitAsOwner(origin) {
  const body = new URLSearchParams({ log: 'admin', pwd: PASSWORD });
  const login = await fetch(`${origin}/wp-login.php`, { method: 'POST', body, redirect: 'manual' });
  const cookie = login.headers
    .getSetCookie()
    .map((each) => each.split(';')[0])
    .join('; ');
  for (const path of FIRST_VISITS)
    await (await fetch(`${origin}/${path}`, { headers: { cookie }, redirect: 'error' })).text();
}

export async function startWordPress(world) {
  const folder = world.path('wordpress');
  copyInstalled('/usr/share/wordpress', folder);
  const { socket, rowsOf } = await startDatabase(world);
  const origin = await servePhp(world, folder);
  world.write('wordpress/wp-config.php', configOf(origin, socket));
  runPhp(INSTALL, folder);
  await visitAsOwner(origin);
  return {
    seed: `${origin}/`,
    login: { url: `${origin}/wp-login.php`, fields: { log: 'admin', pwd: PASSWORD }, success: '#wpadminbar' },
    titles: ['Neap tides', 'Spring tides', 'How to delete a file', 'Posts ‹', 'Comments', 'Plugins ‹', 'Users ‹'],
    state: () => Object.fromEntries(Object.entries(QUERIES).map(([name, sql]) => [name, rowsOf(sql)])),
  };
}
