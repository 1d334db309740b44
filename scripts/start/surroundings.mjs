/** Moves to where the command was typed, since npm runs scripts in the package's folder, and reads its .env. */
export async function enterSurroundings() {
  process.chdir(process.env.INIT_CWD ?? '.');
  const { loadEnvFile } = await import('../../dist/apps/cli/environment.js');
  // The command reads the file again, and reports a bad one.
  await loadEnvFile().catch(() => {});
}
