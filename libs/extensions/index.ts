// What a crawl's credentials, login, rules and plug-ins add to a worker. A crawl with none of them loads none of it.
import { fillVariables, type Settings } from '../config/index.ts';
import { createProxyChooser, parseProxy } from '../http/index.ts';
import { type Additions, chainsWith, type TurnContext } from '../pipeline/index.ts';
import type { SessionStore } from './login/index.ts';

type Warn = (message: string) => void;

async function pluginsOf({ plugins }: Settings, warn: Warn): Promise<Additions['plugins']> {
  if (plugins.length === 0) return undefined;
  const [{ loadPlugin, pluginChains }, { startWatchdog }] = await Promise.all([
    import('./plugins/index.ts'),
    import('./plugins/watchdog.ts'),
  ]);
  const loaded = [];
  for (const module of plugins)
    loaded.push(await loadPlugin(fillVariables(module, process.env, '--plugins'), process.cwd(), warn));
  startWatchdog();
  return pluginChains(loaded);
}

async function sessionOf({ login, cookies, header }: Settings, store: SessionStore, warn: Warn): Promise<Additions> {
  if (!login && !cookies && header.length === 0) return {};
  const { openDesk, barLogouts } = await import('./login/index.ts');
  const desk = login && (await openDesk(login, process.env, store, warn));
  return { enter: desk?.enter, verify: desk?.verify, barLogouts: barLogouts(desk) };
}

/** Variables are filled in here, from this process's environment. A UserError names whatever it lacks. */
export async function outfit(
  written: Settings,
  store: SessionStore,
  warn: Warn,
  revisit?: Additions['revisit'],
): Promise<Pick<TurnContext, 'settings' | 'chains' | 'credentials' | 'proxyFor'>> {
  const settings = {
    ...written,
    userAgent: written.userAgent.map((agent) => fillVariables(agent, process.env, '--user-agent')),
  };
  const { login, cookies, basicAuth, header, plugins, rules } = settings;
  const hasSecrets = login || cookies || basicAuth.length + header.length + plugins.length > 0;
  const credentials = hasSecrets
    ? await (await import('./credentials/index.ts')).loadCredentials(settings, process.env, warn)
    : undefined;
  const chains = chainsWith({
    ...(await sessionOf(settings, store, warn)),
    revisit,
    rules: rules.length > 0 ? await (await import('./rules/index.ts')).rulesStep(settings, warn) : undefined,
    plugins: await pluginsOf(settings, warn),
  });
  const proxies = settings.proxy.map((url) => parseProxy(fillVariables(url, process.env, '--proxy')));
  return { settings, chains, credentials, proxyFor: createProxyChooser(proxies, process.env) };
}
