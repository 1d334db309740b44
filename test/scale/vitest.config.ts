import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/scale/*.scale.ts'],
    // Tests wait on conditions; these only bound a test that hangs.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    reporters: ['verbose'],
    maxWorkers: 3,
    maxConcurrency: 2,
  },
});
