// The replay's own HTML. Whatever goes into it is escaped by `html`.
import { html, raw } from 'hono/html';
import { plural } from '../../base/index.ts';
import { type Addresses, type DatedUrl, LATEST, PAGE_SCRIPT_TAG, timeLabelOf, timeOfLabel } from './addresses.ts';
import type { Absence } from './missing.ts';
import type { PageVersion } from './versions.ts';

type Markup = ReturnType<typeof html>;

const dated = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

const page = (title: string, head: Markup, body: Markup): string =>
  String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
${head}
${body}
</html>
`);

const VIEWER_HEAD = html`<link rel="icon" href="data:,"><link rel="stylesheet" href="/viewer.css">`;

const addressForm = ({ url, time }: DatedUrl): Markup => html`<form action="/open">
  <input name="url" value="${url}" aria-label="Address" placeholder="A URL of the crawl" spellcheck="false" required>
  <input name="time" value="${time}" type="hidden">
</form>`;

function versionList(shown: DatedUrl, versions: readonly PageVersion[], addresses: Addresses): Markup {
  const current = versions.findLast(({ at }) => at <= timeOfLabel(shown.time));
  const label = current ? `Captured ${dated(current.at)}` : 'Not captured';
  if (versions.length === (current ? 1 : 0)) return html`<span class="captured">${label}</span>`;
  const item = (version: PageVersion): Markup =>
    html`<li><a href="${addresses.inViewer({ url: shown.url, time: version.time })}" aria-current="${String(version === current)}">${dated(version.at)}</a></li>`;
  return html`<details class="captured">
  <summary>${label}, ${plural(versions.length, 'version')}</summary>
  <ol>${versions.toReversed().map(item)}</ol>
</details>`;
}

/** What the viewer shows above a page. */
export const barOf = (name: string, shown: DatedUrl, versions: readonly PageVersion[], addresses: Addresses): string =>
  String(html`<a class="crawl" href="/">${name}</a>
${addressForm(shown)}
${versionList(shown, versions, addresses)}
${shown.time === LATEST ? '' : html`<a href="${addresses.inViewer({ url: shown.url, time: LATEST })}">Latest</a>`}
<a href="${shown.url}" target="_blank" rel="noopener noreferrer">Live page</a>`);

/** Its script fills the bar and the frame, since only the browser knows the URL's fragment. */
export const viewerPage = ({ url }: DatedUrl): string =>
  page(
    url,
    html`${VIEWER_HEAD}<script src="/viewer.js" defer></script>`,
    html`<body class="viewer"><header></header><p role="alert" hidden></p><iframe title="The archived page"></iframe></body>`,
  );

export function seedsPage(name: string, seeds: readonly string[], time: string, addresses: Addresses): string {
  const item = (url: string): Markup => html`<li><a href="${addresses.inViewer({ url, time })}">${url}</a></li>`;
  return page(
    name,
    VIEWER_HEAD,
    html`<body><header><a class="crawl" href="/">${name}</a>${addressForm({ url: '', time })}</header>
<main><h1>Where the crawl began</h1><ul>${seeds.map(item)}</ul></main></body>`,
  );
}

const MISSING_STYLE = `:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
body { max-width: 42em; margin: 12vh auto; padding: 0 1.5em } h1 { font-size: 1.5em } .quiet { opacity: 0.7 }`;

export function missingPage(
  { reason, sentence, detail, lead }: Absence,
  shown: DatedUrl,
  addresses: Addresses,
): string {
  const time = lead?.at === undefined ? shown.time : timeLabelOf(lead.at);
  return page(
    'Not in the archive',
    html`${raw(PAGE_SCRIPT_TAG)}<style>${raw(MISSING_STYLE)}</style>`,
    html`<h1>This page is not in the archive</h1>
<p class="quiet">${shown.url}</p>
<p><code>${reason}</code>: ${sentence}</p>
${detail && html`<p class="quiet">${detail}</p>`}
${lead && html`<p><a href="${addresses.replayed({ url: lead.url, time })}">${lead.label}</a></p>`}`,
  );
}
