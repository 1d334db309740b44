// The links that `weft export --format broken-links` lists, by the URL at which they fail.
import type { VNode } from 'preact';
import type { ApiBrokenLink } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { Card, Empty, Tabs } from '../parts/blocks.tsx';
import { formatCount, LinkToPage, labelOf, OutcomeBadge, readable } from '../parts/labels.tsx';
import { type Column, Paged, Table } from '../parts/table.tsx';
import { DownloadResult, useDownload } from './download.tsx';
import { SomePages } from './lists.tsx';
import type { FolderProps } from './view.ts';

const VERDICTS = {
  broken: {
    none: 'No link is broken',
    help: 'Links, images, style sheets and seeds that fail at the end of their redirects.',
  },
  unverified: {
    none: 'No link is in doubt',
    help: 'Another site would not let Weft look. A visitor may well be served.',
  },
};

function Target({ name, link }: { name: string; link: ApiBrokenLink }): VNode {
  const { url, linkedAs, isSeed, from, links, verdict } = link;
  return (
    <>
      <LinkToPage {...{ name, url }} />
      {linkedAs.length > 0 && <p class="help">Reached through {linkedAs.map(readable).join(', ')}</p>}
      <div class="holders">
        {isSeed && <p class="muted">the seeds</p>}
        <SomePages name={name} urls={from} total={links} all={linkTo(name, 'broken-links', { url, verdict })} />
      </div>
    </>
  );
}

function Sources({ name, url, verdict }: { name: string; url: string; verdict: string }): VNode {
  const columns: Column<string>[] = [['Page', (from) => <LinkToPage name={name} url={from} />, 'main']];
  const back = (
    <a class="button" href={linkTo(name, 'broken-links', { verdict })}>
      All broken links
    </a>
  );
  return (
    <Card title={`The pages that link to ${readable(url)}`} aside={back}>
      <Paged<string> name={name} path="broken-links/from" query={{ url }} empty={<Empty title="No page does" />}>
        {(rows) => <Table {...{ rows, columns }} keyOf={String} />}
      </Paged>
    </Card>
  );
}

export function BrokenLinks({ name, query }: FolderProps): VNode {
  const download = useDownload(name);
  const verdict = query.verdict === 'unverified' ? 'unverified' : 'broken';
  if (query.url) return <Sources name={name} url={query.url} verdict={verdict} />;
  const columns: Column<ApiBrokenLink>[] = [
    ['Status', (link) => <OutcomeBadge {...link} />, 'upper'],
    ['URL, and the pages that link to it', (link) => <Target {...{ name, link }} />, 'main'],
    ['Pages', ({ links }) => formatCount(links), 'number upper minor'],
  ];
  const tools = (
    <div class="row">
      <Tabs
        label="Verdict"
        tabs={Object.keys(VERDICTS).map((each) => [
          labelOf(each),
          linkTo(name, 'broken-links', { verdict: each }),
          each === verdict,
        ])}
      />
      <button
        type="button"
        aria-busy={download.action.isBusy}
        onClick={() => download.start({ format: 'broken-links' })}
      >
        Download CSV
      </button>
    </div>
  );
  const { none, help } = VERDICTS[verdict];
  return (
    <>
      <DownloadResult download={download} />
      <Card title="Broken links" aside={tools}>
        <p class="help">{help} A link that was never fetched is not judged.</p>
        <Paged<ApiBrokenLink>
          name={name}
          path="broken-links"
          query={{ verdict }}
          size={25}
          empty={<Empty title={none} />}
        >
          {(rows) => <Table {...{ rows, columns }} keyOf={({ url }) => url} />}
        </Paged>
      </Card>
    </>
  );
}
