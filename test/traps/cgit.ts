import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';

const CGIT = '/usr/lib/cgit/cgit.cgi';

function commitOf(number) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const committer = `committer Tester <tester@site.example> ${1_600_000_000 + number * 86_400} +0000\n`;
  const change = `M 644 inline README\n${data(`Version ${number}\n`)}`;
  return `commit refs/heads/main\n${committer}${data(`Change number ${number}.`)}${change}`;
}

/** Debian's cgit on one repository. By default its pages say nofollow, and a crawl ends at the first. */
export async function startCgit(world, commits) {
  const repository = world.path('tide.git');
  const git = (args, input = '') => execFileSync('git', ['--git-dir', repository, ...args], { input }).toString();
  git(['init', '--bare', '--initial-branch=main']);
  git(['fast-import', '--quiet'], Array.from({ length: commits }, (_, number) => commitOf(number)).join(''));
  world.write('cgitrc', `robots=all\nvirtual-root=/\nrepo.url=tide\nrepo.path=${repository}\n`);
  const site = await world.site({
    '*': async ({ path }) => {
      const [PATH_INFO, QUERY_STRING = ''] = path.split('?');
      const env = {
        CGIT_CONFIG: world.path('cgitrc'),
        HTTP_HOST: `${site.host}:${site.port}`,
        PATH_INFO,
        QUERY_STRING,
      };
      const { stdout } = await promisify(execFile)(CGIT, { env }).catch((error) => error);
      const headEnd = stdout.indexOf('\n\n');
      const header = (name) => new RegExp(`^${name}: (.*)`, 'm').exec(stdout.slice(0, headEnd))?.[1];
      const headers = { 'content-type': header('Content-Type') ?? 'text/plain' };
      return { status: Number.parseInt(header('Status') ?? '200', 10), headers, body: stdout.slice(headEnd + 2) };
    },
  });
  const ids = git(['rev-list', 'main']).trim().split('\n');
  const wanted = [...ids.map((id) => `/tide/commit/?id=${id}`), '/tide/tree/README'];
  return { seed: site.url, wanted: wanted.map((path) => site.origin + path) };
}
