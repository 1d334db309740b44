// What became of one URL and, if it was fetched, all that is known of its page.
import type { VNode } from 'preact';
import type { ApiCopy, ApiLink, ApiPage, ApiRecord, ApiWhy } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath, saveAnswer } from '../api.ts';
import { useAction, useFollowed } from '../loading.ts';
import { ActionResult, Await, Card, Empty, Facts, Tabs } from '../parts/blocks.tsx';
import { QueryForm } from '../parts/form.tsx';
import {
  formatCount,
  formatDuration,
  formatSize,
  LinkToPage,
  OutcomeBadge,
  plural,
  readable,
} from '../parts/labels.tsx';
import { ReplayButton } from '../parts/replay.tsx';
import { type Column, Paged, Table } from '../parts/table.tsx';
import { VersionList } from './history.tsx';
import { Screenshot } from './screenshot.tsx';
import type { FolderProps } from './view.ts';

const from = (name: string, via: string | null): VNode | string =>
  via ? <LinkToPage name={name} url={via} /> : 'the seeds';
const dated = (time: string | null): string | null => time && new Date(time).toLocaleString();

function Downloads({ name, record: { url, dom } }: { name: string; record: ApiRecord }): VNode {
  const action = useAction();
  const button = (part: string, label: string): VNode => (
    <button
      type="button"
      class="small"
      onClick={() => action.run(() => saveAnswer(crawlPath(name, `page/${part}`, { url })))}
    >
      {label}
    </button>
  );
  return (
    <div class="row">
      {button('body', 'Download the body')}
      {dom && button('dom', 'Download it as rendered')}
      <ReplayButton {...{ name, url }} />
      {/^https?:\/\//.test(url) && (
        <a class="button small" href={url} target="_blank" rel="noopener noreferrer">
          Visit the live page
        </a>
      )}
      <ActionResult action={action} />
    </div>
  );
}

function browserNote({ rendered, renderCut, needsBrowser }: ApiRecord): string | undefined {
  if (rendered) return renderCut ? 'rendered in part' : 'rendered';
  return needsBrowser && 'not rendered, though it looks as if it needs to be';
}

function RecordCard({ name, about, record }: FolderProps & { record: ApiRecord }): VNode {
  const { url, title, outcome, reason, status, location, warc, fields } = record;
  return (
    <section class="card" aria-label="Record">
      <header>
        <div class="subject">
          <h2 dir="auto">{title || readable(url)}</h2>
          {title && <p class="url muted">{readable(url)}</p>}
        </div>
        {warc && <Downloads {...{ name, record }} />}
      </header>
      <Facts
        rows={[
          ['Outcome', [`${outcome} `, <OutcomeBadge key="badge" {...record} />]],
          ['Why', reason && about.reasons[reason]],
          ['Detail', record.detail],
          ['Leads to', location && from(name, location)],
          ['Linked from', from(name, record.via)],
          ['Link text', record.anchor],
          ['Canonical', record.canonical && <LinkToPage name={name} url={record.canonical} />],
          ['Depth', record.depth],
          ['Type', [record.contentType, record.charset].filter(Boolean).join(', ')],
          ['Browser', browserNote(record)],
          ['Size', status && `${formatSize(record.bytes)}${record.truncated ? ', cut short' : ''}`],
          ['When', dated(record.fetchedAt)],
          ['Took', record.ms !== null && formatDuration(record.ms)],
          ['Digest', record.digest && <code>{record.digest}</code>],
          ['Stored in', warc && <code>{`${warc.file} at ${warc.offset}`}</code>],
          ['Fields', fields && <pre>{JSON.stringify(fields, null, 2)}</pre>],
        ]}
      />
    </section>
  );
}

function Part({ name, tab, page }: { name: string; tab: string; page: ApiPage }): VNode {
  const query = { url: page.record.url };
  const link: Column<ApiLink | ApiCopy> = ['Page', (row) => <LinkToPage name={name} {...row} />, 'main'];
  if (tab === 'screenshot') return <Screenshot name={name} url={query.url} />;
  if (tab === 'history') return <VersionList name={name} url={page.record.url} />;
  if (tab === 'headers')
    return page.headers.length > 0 ? <Facts rows={page.headers} /> : <Empty title="No response came" />;
  if (!page.indexed && tab !== 'text') {
    return <Empty title="This URL is not in the SQLite index">Links and copies come from there.</Empty>;
  }
  if (tab === 'copies') {
    const columns: Column<ApiCopy>[] = [['Copy', ({ kind }) => <span class="badge">{kind}</span>], link];
    return (
      <Paged<ApiCopy> {...{ name, query }} path="page/copies" empty={<Empty title="It has no copies" />}>
        {(rows) => <Table {...{ rows, columns }} keyOf={({ url }) => url} />}
      </Paged>
    );
  }
  if (tab === 'links-in' || tab === 'links-out') {
    const columns: Column<ApiLink>[] = [['Status', (row) => <OutcomeBadge {...row} />], link];
    return (
      <Paged<ApiLink> {...{ name, query }} path={`page/${tab}`} empty={<Empty title="No links" />}>
        {(rows) => <Table {...{ rows, columns }} keyOf={({ url }) => url} />}
      </Paged>
    );
  }
  if (!page.text) return <Empty title="It has no main text">{page.error}</Empty>;
  return (
    <div class="prose" dir="auto">
      {page.text.split(/\n+/).map((paragraph, at) => (
        <p key={at}>{paragraph}</p>
      ))}
    </div>
  );
}

function Details({ name, query: { tab = 'text' }, page }: FolderProps & { page: ApiPage }): VNode {
  const labels = {
    text: 'Main text',
    ...(page.record.screenshot && { screenshot: 'Screenshot' }),
    history: 'History',
    headers: 'Headers',
    'links-in': `Links in (${formatCount(page.linksIn)})`,
    'links-out': `Links out (${formatCount(page.linksOut)})`,
    copies: `Copies (${formatCount(page.copies)})`,
  };
  const { url } = page.record;
  return (
    <Card>
      <Tabs
        label="About the page"
        tabs={Object.entries(labels).map(([key, text]) => [text, linkTo(name, 'page', { url, tab: key }), key === tab])}
      />
      <Part {...{ name, tab, page }} />
    </Card>
  );
}

/** A URL with no record yet. */
function Pending({ name, why }: { name: string; why: Exclude<ApiWhy, ApiRecord> }): VNode {
  if (why.outcome === 'never-met') {
    return (
      <Card>
        <Empty title="The crawl has never met this URL">It is no seed, and no page fetched so far links to it.</Empty>
      </Card>
    );
  }
  return (
    <Card title={readable(why.url)}>
      <Facts
        rows={[
          [
            'Outcome',
            <span key="badge" class="badge info">
              waiting
            </span>,
          ],
          ['Why', why.detail],
          ['Behind', why.ahead > 0 && `${plural(why.ahead, 'URL')} of its host`],
          ['Not before', dated(why.until)],
          ['Tries so far', why.attempts],
          ['Linked from', from(name, why.via)],
          ['Depth', why.depth],
        ]}
      />
    </Card>
  );
}

/** A fetched page is found in the index at once. Only for any other is the whole crawl asked why. */
function Answer(props: FolderProps & { url: string }): VNode {
  const { name, url } = props;
  const page = useFollowed<ApiPage>(crawlPath(name, 'page', { url }));
  const isFetched = page.data?.record.outcome === 'fetched';
  const why = useFollowed<ApiWhy>(
    (page.data || page.error) && !isFetched ? crawlPath(name, 'why', { url }) : undefined,
  );
  const shown = (answer: ApiWhy): VNode =>
    answer.outcome === 'waiting' || answer.outcome === 'never-met' ? (
      <Pending name={name} why={answer} />
    ) : (
      <RecordCard {...props} record={answer} />
    );
  return (
    <>
      <Await loaded={isFetched ? { data: page.data?.record } : why}>{shown}</Await>
      {page.data && page.data.record.outcome !== 'skipped' && <Details {...props} page={page.data} />}
    </>
  );
}

export function PageView(props: FolderProps): VNode {
  const { url } = props.query;
  return (
    <>
      <Card title="Look up a URL">
        <QueryForm>
          <input
            key={url}
            name="url"
            type="text"
            class="grow"
            defaultValue={url}
            placeholder="https://site.example/page"
            aria-label="URL"
          />
          <button type="submit" class="primary">
            Why?
          </button>
        </QueryForm>
        {!url && <Empty title="Ask what became of any address">Fetched, waiting, skipped or failed, and why.</Empty>}
      </Card>
      {url && <Answer {...props} url={url} />}
    </>
  );
}
