export { readSeedList, type SeedRow } from './list.ts';
export { parseSeed, type Seed } from './seed.ts';
