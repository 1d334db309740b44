// When and how the demo site is crawled, by `npm start` and by compose alike.

export const hasSeeds = (env) => ['WEFT_SEEDS', 'WEFT_SEEDS_FILE', 'WEFT_CONFIG'].some((name) => env[name]?.trim());

/** Each run replaces the last, whatever became of its Redis, under a name that no crawl of the user's has. */
export const demoArguments = (url) => [url, '--name', 'weft-demo', '--fresh', '--yes'];

/** The proxy of the user's own crawls cannot reach the demo. A blank is no setting, and .env does not replace it. */
export function dropProxyOption(env) {
  env.WEFT_PROXY = ' ';
}
