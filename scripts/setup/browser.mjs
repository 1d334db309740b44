// Only rendering needs a browser, so set-up installs one only when asked. It uses the build, to look where Weft looks.
import { agrees, run, SetupError, say } from './shell.mjs';

const BUILT = '../../dist/libs/extensions/render/browser';

/** With `isWanted`, it fails unless there is one in the end. With `yes`, it installs one without asking. */
export async function setUpBrowser({ isWanted, yes = false }) {
  const { bestBrowser } = await import(`${BUILT}/find.js`);
  if (process.env.WEFT_BROWSER?.trim() || bestBrowser(process.env)) return;
  const { installCommands } = await import(`${BUILT}/install.js`);
  const commands = installCommands(process.env);
  const written = commands.map((command) => command.join(' ')).join(' && ');
  const advice = `Rendering needs Chromium or Chrome. ${written ? `Run: ${written}` : 'Install one.'}`;
  if (!isWanted) return say(`${advice} (all else works without it)`);
  if (!written || !(yes || (await agrees(`Rendering needs a browser. Run ${written}?`)))) throw new SetupError(advice);
  say(`Installing a browser: ${written}`);
  // An update fails for any one broken source, so only the result is judged.
  for (const command of commands) run(command, { DEBIAN_FRONTEND: 'noninteractive' });
  if (!bestBrowser(process.env)) throw new SetupError('That gave no browser. Install Chromium or Chrome another way.');
}
