import type { VNode } from 'preact';
import type { ApiAbout, ApiField } from '../../schemas.ts';
import { go, linkTo } from '../address.ts';
import { type ApiError, send } from '../api.ts';
import { useDraft } from '../draft.ts';
import { useAction } from '../loading.ts';
import { ActionResult, Card, Heading, Tabs } from '../parts/blocks.tsx';
import { Form, Input, pick, valuesOf } from '../parts/form.tsx';

const SECTIONS = {
  Scope: ['scope', 'sitemaps', 'include', 'exclude', 'prefer', 'defer', 'traps', 'notTrap'],
  Limits: ['maxPages', 'maxDepth', 'maxTime'],
  Pace: ['delay', 'hostConcurrency', 'window'],
  Content: ['external', 'render', 'waitFor', 'assets', 'screenshots'],
  'Watch for changes': [
    ...['recrawl', 'recrawlMin', 'recrawlMax', 'recrawlBudget', 'keepVersions', 'keepFor'],
    ...['compareSelector', 'compareField', 'compareIgnore', 'webhook'],
  ],
};
const PLACED = ['seeds', 'name', 'plugins', ...Object.values(SECTIONS).flat()];

const EXAMPLE = `name: docs
seeds: [https://site.example/docs/]
scope: prefix
exclude: ["*.pdf"]
maxPages: 500`;

interface Props {
  readonly about: ApiAbout;
  readonly error: ApiError | undefined;
}

function Options({ about: { options, plugins }, error }: Props): VNode {
  const input = (field: ApiField): VNode => <Input key={field.key} {...{ field, error }} />;
  const mayRender = options.some(({ key }) => key === 'render');
  const [seeds, name] = pick(options, ['seeds', 'name']);
  return (
    <>
      <Card title="Where to start">
        <div class="fields lead">
          {seeds && (
            <Input field={seeds} error={error} placeholder={'https://site.example/\nOne address on each line'} />
          )}
          {name && input(name)}
        </div>
      </Card>
      {Object.entries(SECTIONS).map(([title, keys]) => (
        <Card key={title} title={title}>
          <div class={title === 'Scope' ? 'fields pairs' : 'fields'}>{pick(options, keys).map(input)}</div>
          {keys.includes('render') && !mayRender && (
            <p class="help">
              To render pages in a browser and take screenshots, start the console with --allow-option render.
            </p>
          )}
        </Card>
      ))}
      {plugins.length > 0 && (
        <Card title="Plug-ins">
          {plugins.map((plugin) => (
            <label key={plugin} class="check">
              <input type="checkbox" name="plugins" value={plugin} /> <code>{plugin}</code>
            </label>
          ))}
        </Card>
      )}
      <details class="card">
        <summary>More options</summary>
        <div class="fields">
          {options.filter(({ key, kind }) => kind !== 'tree' && !PLACED.includes(key)).map(input)}
        </div>
      </details>
    </>
  );
}

/** Selects a line of the crawl file. */
function showLine(line: number): void {
  const area = document.querySelector<HTMLTextAreaElement>('textarea[name=file]');
  const lines = area?.value.split('\n') ?? [];
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  area?.focus();
  area?.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

function CrawlFile({ about, error }: Props): VNode {
  const mistakes = error?.mistakes ?? [];
  const allowed = Object.entries({ 'Plug-ins': about.plugins, Variables: about.variables });
  return (
    <Card title="Crawl file">
      <textarea
        name="file"
        class="code"
        rows={14}
        spellcheck={false}
        placeholder={EXAMPLE}
        aria-label="The crawl file's text"
        aria-invalid={mistakes.length > 0}
        aria-describedby="file-mistakes"
      />
      <ul id="file-mistakes" class="mistakes">
        {mistakes.map(({ line, field, message }) => (
          <li key={`${line} ${field} ${message}`} class="mistake">
            {line && (
              <button type="button" class="link" onClick={() => showLine(line)}>
                Line {line}
              </button>
            )}{' '}
            {message}
          </li>
        ))}
      </ul>
      <p class="help">
        YAML or JSON.
        {allowed.map(([what, names]) => names.length > 0 && ` ${what} that it may use: ${names.join(', ')}.`)}
      </p>
    </Card>
  );
}

export function NewCrawl({ about, isFile }: { about: ApiAbout; isFile: boolean }): VNode {
  const ofForm = useAction();
  const ofFile = useAction();
  const action = isFile ? ofFile : ofForm;
  const keepDraft = useDraft();
  const onEdit = (form: HTMLFormElement): void => {
    keepDraft(form);
    action.dropNote();
  };
  const submit = (form: FormData) =>
    action.run(async () => {
      const plugins = form.getAll('plugins');
      const options = { ...valuesOf(about.options, form), plugins: plugins.length > 0 ? plugins : undefined };
      const path = form.has('check') ? 'check' : 'crawls';
      const { name } = await send<{ name: string }>('POST', path, isFile ? { file: form.get('file') } : { options });
      return form.has('check') ? `All is well. It will be named ${name}.` : go(linkTo(name));
    });
  const shown = isFile ? action.error?.mistakes.map(({ field }) => field.split('.')[0] ?? '') : undefined;
  return (
    <main class="page medium">
      <Heading title="New crawl">
        <Tabs
          label="How to describe it"
          tabs={[
            ['Form', '#/new', !isFile],
            ['Crawl file', '#/new?from=file', isFile],
          ]}
        />
      </Heading>
      <Form onSubmit={submit} onEdit={onEdit} error={action.error}>
        <div class="form" hidden={isFile}>
          <Options about={about} error={isFile ? undefined : ofForm.error} />
        </div>
        <div hidden={!isFile}>
          <CrawlFile about={about} error={ofFile.error} />
        </div>
        <div class="row sticky">
          <button type="submit" class="primary" aria-busy={action.isBusy}>
            Start crawl
          </button>
          <button type="submit" name="check">
            Check
          </button>
          <ActionResult
            action={action}
            shown={shown ?? about.options.filter(({ kind }) => kind !== 'tree').map(({ key }) => key)}
          />
        </div>
      </Form>
    </main>
  );
}
