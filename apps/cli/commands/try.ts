import { formatTable, jsonLine, plural, UsageError } from '../../../libs/base/index.ts';
import {
  CRAWL_OPTIONS,
  givenOptions,
  readCrawlFile,
  resumeOptions,
  settingsOf,
  usesBrowser,
} from '../../../libs/config/index.ts';
import { openRenderer, setUpCrawl } from '../../../libs/extensions/index.ts';
import { describeUnread, RuleSet } from '../../../libs/extensions/rules/index.ts';
import { type Post, withRoute } from '../../../libs/model/index.ts';
import { type TriedUrl, tryUrl } from '../../../libs/pipeline/index.ts';
import { parseSeed } from '../../../libs/seeds/index.ts';
import { type CommandAction, EXIT_CODES } from '../command.ts';
import type { TRY_OPTIONS } from '../command-options.ts';
import { print } from '../output.ts';

function urlOf(typed: string): string {
  const seed = parseSeed(typed);
  if ('problem' in seed) throw new UsageError(seed.problem);
  return seed.url;
}

const postOf = (body: string): Post => ({
  contentType: /^\s*[{[]/.test(body) ? 'application/json' : 'application/x-www-form-urlencoded',
  body,
});

function reportOf({ visit, redirects, links }: TriedUrl, ruleSet: RuleSet) {
  const { entry, record, response, outcome } = visit;
  const problem = outcome && 'reason' in outcome ? outcome : undefined;
  return {
    url: entry.url,
    redirects,
    status: response?.status ?? record.status ?? null,
    outcome: problem ? (problem.outcome === 'skipped' ? 'skipped' : 'failed') : 'fetched',
    reason: problem?.reason ?? null,
    detail: problem && 'detail' in problem ? problem.detail : undefined,
    contentType: record.contentType ?? null,
    charset: record.charset ?? null,
    title: record.title ?? null,
    rendered: record.rendered,
    needsBrowser: record.needsBrowser,
    rules: ruleSet.matches(entry.url).map(({ rule }) => rule.match.join(', ')),
    fields: record.fields ?? {},
    unreadValues: record.unreadValues ?? [],
    links: links.map(({ url, post, anchor, refusal }) => ({
      url,
      post,
      anchor,
      reason: refusal?.reason ?? null,
      detail: refusal?.detail,
    })),
  };
}

function textOf(report: ReturnType<typeof reportOf>): string {
  const { url, redirects, status, outcome, reason, detail, contentType, charset, title, rules, fields, links } = report;
  const noted = (text: string, note: string | undefined): string => (note ? `${text} (${note})` : text);
  const head = [
    ...redirects.map((from) => ['redirected', from]),
    ['url', url],
    ['outcome', reason ? noted(`${outcome}: ${reason}`, detail) : outcome],
    ...Object.entries({ status, type: contentType, encoding: charset, title }).flatMap(([name, value]) =>
      value ? [[name, String(value)]] : [],
    ),
    ...(report.rendered ? [['browser', 'rendered']] : []),
    ...(report.needsBrowser ? [['browser', 'it looks as if it needs one: add --render auto']] : []),
    ['rules', rules.join('; ') || 'none matches'],
  ];
  if (reason) return formatTable(head);
  const values = Object.entries(fields).map(([name, value]) => [name, JSON.stringify(value)]);
  const verdicts = links.map((link) => [
    link.reason ? noted(link.reason, link.detail) : 'follow',
    link.post ? `POST ${link.url} ${link.post.body}` : link.url,
  ]);
  const unread = report.unreadValues.map((each) => [describeUnread(each)]);
  const followed = links.filter((link) => !link.reason).length;
  return [
    formatTable(head),
    `${plural(values.length, 'field')}\n${formatTable(values, '  ')}${formatTable(unread)}`,
    `${plural(links.length, 'link')}, ${followed} to follow\n${formatTable(verdicts, '  ')}`,
  ].join('\n');
}

export const tryPage: CommandAction<typeof TRY_OPTIONS> = async ({
  args: [typed = ''],
  flags,
  options: own,
  machine,
  log,
}) => {
  const url = urlOf(typed);
  const flagged = givenOptions(CRAWL_OPTIONS, flags, process.env);
  const given = { ...(flagged.config ? await readCrawlFile(String(flagged.config), process.env) : {}), ...flagged };
  const seeds = settingsOf(given).seeds.map(urlOf);
  const options = resumeOptions(
    'to try',
    undefined,
    seeds.length > 0 ? given : { ...given, seeds: url, seedsFile: undefined },
  );
  const settings = settingsOf(options);
  const surroundings = { variables: process.env, directory: process.cwd(), warn: log.warn.bind(log) };
  const post = own.post === undefined ? undefined : postOf(own.post);
  const renderer = usesBrowser(settings) ? await openRenderer(machine, surroundings) : undefined;
  const setup = await setUpCrawl({ ...settings, retries: 0 }, { ...surroundings, rendering: { renderer } });
  await renderer?.start();
  const target = settings.render === 'off' ? url : withRoute(url, typed.trim());
  const tried = await tryUrl(target, seeds, setup, post).finally(() => renderer?.close());
  const report = reportOf(tried, new RuleSet(settings.rules));
  await print(machine.json ? jsonLine(report) : textOf(report));
  return report.reason ? EXIT_CODES.couldNotRun : EXIT_CODES.done;
};
