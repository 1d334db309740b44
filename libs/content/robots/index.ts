// robots.txt by RFC 9309. Written by hand because robots-parser allows what it should block: rules that hold `[` or
// `|`, `%7E` against `~`, and a group that a Sitemap line splits.
export { agentTokens } from './agent.ts';
export { readContentSignals } from './content-signal.ts';
export { MAX_ROBOTS_BYTES } from './lines.ts';
export { forbiddenBy } from './match.ts';
export { parseRobots, type Robots } from './parse.ts';
