// What a crawl's credentials, rules, plug-ins and login add to a worker. Their heavy parts load only where they are used.
import { type BrowserSettings, fillVariables, type Settings, type Variables } from '../config/index.ts';
import { createProxyChooser, parseProxy } from '../http/index.ts';
import type { CrawlSetup, Credentials, Extension } from '../pipeline/index.ts';
import { guardedAgainstActions } from './actions/index.ts';
import { loginExtension, type SessionStore } from './login/index.ts';
import { findBrowser } from './render/browser/find.ts';
import type { Renderer } from './render/browser/index.ts';
import { browserHints } from './render/hint.ts';
import type { RenderServices } from './render/index.ts';

export { findBrowser, type Renderer };

/** What the process gives to the extensions. */
export interface Surroundings {
  readonly variables: Variables;
  /** Where plug-ins that are packages are looked for. */
  readonly directory: string;
  /** Where the cluster keeps its login. Without it, the login is this process's alone. */
  readonly sessions?: SessionStore;
  readonly rendering?: RenderServices & { readonly renderer?: Renderer | undefined };
  warn(message: string): void;
}

type Loader = (settings: Settings, surroundings: Surroundings) => Promise<Extension[]>;

const loadRendering: Loader = async (settings, { rendering = {} }) => {
  if (settings.render === 'off') return [browserHints];
  const { renderExtension } = await import('./render/index.ts');
  return [renderExtension(settings, rendering)];
};

const loadRules: Loader = async (settings, { warn }) => {
  if (settings.rules.length === 0) return [];
  const { rulesStep } = await import('./rules/index.ts');
  return [{ extract: [await rulesStep(settings, warn)], buildsTrees: true }];
};

const loadPlugins: Loader = async ({ plugins }, { variables, directory, warn }) => {
  if (plugins.length === 0) return [];
  const { pluginExtensions } = await import('./plugins/index.ts');
  const modules = plugins.map((module) => fillVariables(module, variables, '--plugins'));
  return pluginExtensions(modules, directory, warn);
};

const loadLogin: Loader = async ({ login, cookies, header, basicAuth }, surroundings) => {
  if (!login && !cookies && header.length + basicAuth.length === 0) return [];
  return [await loginExtension(login, { ...surroundings, browser: surroundings.rendering?.renderer })];
};

/**
 * In the order of their steps: rules read the rendered page, and a plug-in sees what the rules found, and cannot bring
 * back a logout link.
 */
const loaders: readonly Loader[] = [loadRendering, loadRules, loadPlugins, loadLogin];

async function credentialsOf(settings: Settings, { variables, warn }: Surroundings): Promise<Credentials | undefined> {
  const { login, cookies, basicAuth, header, plugins } = settings;
  const maySendSecrets = login || cookies || basicAuth.length + header.length + plugins.length > 0;
  if (!maySendSecrets) return undefined;
  const { loadCredentials } = await import('./credentials/index.ts');
  return loadCredentials(settings, variables, warn);
}

/** Fills in the options' variables, and loads what they name. A UserError names whatever this process lacks. */
export async function setUpCrawl(written: Settings, surroundings: Surroundings): Promise<CrawlSetup> {
  const { variables } = surroundings;
  const userAgent = written.userAgent.map((agent) => fillVariables(agent, variables, '--user-agent'));
  const settings = { ...written, userAgent };
  const credentials = await credentialsOf(settings, surroundings);
  const extensions: Extension[] = [];
  for (const load of loaders) extensions.push(...(await load(settings, surroundings)));
  const proxies = settings.proxy.map((url) => parseProxy(fillVariables(url, variables, '--proxy')));
  return {
    settings,
    extensions: guardedAgainstActions(extensions, settings),
    credentials,
    proxyFor: createProxyChooser(proxies, variables),
    extraRootsFile: variables.NODE_EXTRA_CA_CERTS,
  };
}

/** A browser for this process. A UserError says if there is none to be had. */
export async function openRenderer(
  { browser, tabs }: BrowserSettings,
  { variables, warn }: Pick<Surroundings, 'variables' | 'warn'>,
): Promise<Renderer> {
  const program = findBrowser(browser, variables);
  const { Renderer } = await import('./render/browser/index.ts');
  return new Renderer(tabs, { program, variables, warn });
}
