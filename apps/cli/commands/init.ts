import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { codeOf, messageOf, UsageError, UserError } from '../../../libs/base/index.ts';
import { PACKAGE_ROOT } from '../../../libs/config/index.ts';
import { originOf } from '../../../libs/model/index.ts';
import { parseSeed } from '../../../libs/seeds/index.ts';
import type { CommandAction } from '../command.ts';
import type { INIT_OPTIONS } from '../command-options.ts';
import { commandLine, print } from '../output.ts';

const template = (url: string): string => `\
# yaml-language-server: $schema=${pathToFileURL(join(PACKAGE_ROOT, 'crawl.schema.json'))}
# Any option of "weft crawl --help" can be a key here: --max-pages is maxPages.

seeds:
  - ${JSON.stringify(url)}

# name: my-crawl
# scope: host                      # prefix, host, domain or all
# exclude: ["/search*", "*.pdf"]
# maxPages: 1000
# delay: auto                      # or a duration, such as 1s

# Passwords go in variables, which may be set in a .env file.
# login:
#   url: ${JSON.stringify(`${originOf(url)}/login`)}
#   form: "#login"                 # its hidden fields are sent along
#   fields: { user: "\${SITE_USER}", password: "\${SITE_PASSWORD}" }
#   success: "a.logout"            # a selector that only a logged-in page matches
#   # If the form needs scripts or has several pages, give steps in place of form and fields:
#   # steps:
#   #   - fill: { "#user": "\${SITE_USER}", "#password": "\${SITE_PASSWORD}" }
#   #   - press: "button[type=submit]"

# Once a rule has next, follow or enqueue, the crawl goes only where rules send it.
rules:
  - match: "*"                     # over the path; in /u/:user, user becomes a field
    fields:
      heading: h1
      # images: { select: img, attr: src, absolute: true, all: true }
    # next: "a.next"               # paging: same depth, same rule
    # follow: ".results a"         # links to follow from these pages

# plugins: [./my-plugin.js]
`;

export const init: CommandAction<typeof INIT_OPTIONS> = async ({
  args: [typed],
  options: { out, overwrite },
  machine,
}) => {
  const seed = parseSeed(typed ?? 'https://site.example/');
  if ('problem' in seed) throw new UsageError(seed.problem);
  if (out === '-') return print(template(seed.url));
  await writeFile(out, template(seed.url), { flag: overwrite ? 'w' : 'wx' }).catch((error: unknown) => {
    if (codeOf(error) === 'EEXIST') throw new UserError(`${out} exists. Give another --out, or --overwrite.`);
    throw new UserError(`Cannot write ${out} (${codeOf(error) ?? messageOf(error)}). Give another --out.`);
  });
  const line = (...words: string[]): string => commandLine(machine, ...words, '--config', out);
  return print(`Wrote ${out}.\nTry its rules: ${line('try', seed.url)}\nRun it: ${line('crawl')}\n`);
};
