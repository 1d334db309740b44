import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ApiAbout } from '../schemas.ts';
import { type Address, useAddress } from './address.ts';
import { type ConnectionState, checkConnection, hasToken, keepToken, onConnection } from './api.ts';
import { useLoad } from './loading.ts';
import { Await, Card, Empty, Heading } from './parts/blocks.tsx';
import { Form } from './parts/form.tsx';
import { ThemeButton } from './parts/theme.tsx';
import { CrawlFrame } from './views/crawl.tsx';
import { CrawlList } from './views/crawls.tsx';
import { NewCrawl } from './views/new.tsx';

const CHECK_MS = 2000;

const OUTAGE_MESSAGES: Partial<Record<ConnectionState, string>> = {
  lost: 'The connection to the console is lost. What you see may be out of date. Trying again…',
  away: 'The console cannot reach Redis. What you see may be out of date. Trying again…',
};

function useConnection(): ConnectionState {
  const [connection, setConnection] = useState<ConnectionState>('fine');
  useEffect(() => {
    onConnection(setConnection);
    const check = async (): Promise<void> => {
      const found = document.hidden ? undefined : await checkConnection();
      setConnection((last) => (last === 'locked' ? last : (found ?? last)));
      setTimeout(check, CHECK_MS);
    };
    void check();
  }, []);
  return connection;
}

function Unlock(): VNode {
  const unlock = (form: FormData): void => {
    keepToken(String(form.get('token')));
    location.reload();
  };
  return (
    <main class="page narrow">
      <Heading title="This console needs its token" />
      <Card>
        <Form onSubmit={unlock}>
          <label class="field">
            <span class="label">Token</span>
            <input name="token" type="password" required autocomplete="current-password" />
          </label>
          {hasToken() && <p class="mistake">The token that this browser has is not the right one.</p>}
          <p class="help">It is WEFT_CONSOLE_TOKEN, or the end of the address that the console printed at its start.</p>
          <div class="row">
            <button type="submit" class="primary">
              Open the console
            </button>
          </div>
        </Form>
      </Card>
    </main>
  );
}

function Screen({ address: { parts, query }, about }: { address: Address; about: ApiAbout }): VNode {
  const [first, name, view = ''] = parts;
  if (first === 'crawls' && name) return <CrawlFrame key={name} {...{ name, view, query, about }} />;
  if (first === 'new') return <NewCrawl about={about} isFile={query.from === 'file'} />;
  if (first === undefined) return <CrawlList />;
  return (
    <main class="page">
      <Empty title="There is no such page">
        <a href="#/">See the crawls</a>
      </Empty>
    </main>
  );
}

export function App(): VNode {
  const address = useAddress();
  const connection = useConnection();
  const about = useLoad<ApiAbout>('about');
  const isLocked = connection === 'locked' || about.error?.status === 401;
  return (
    <>
      <button
        type="button"
        class="skip"
        onClick={() => document.querySelector<HTMLElement>('main h1, main h2')?.focus()}
      >
        Skip to the content
      </button>
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" width="24" height="24" />
          Weft
        </a>
        <nav aria-label="Console">
          <a href="#/">Crawls</a>
          <a href="#/new">New crawl</a>
        </nav>
        <ThemeButton />
      </header>
      <div class="outage" role="alert">
        {OUTAGE_MESSAGES[connection]}
      </div>
      {isLocked ? <Unlock /> : <Await loaded={about}>{(data) => <Screen address={address} about={data} />}</Await>}
    </>
  );
}
