import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Tests wait on conditions; these only bound a test that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // End-to-end tests mostly wait on clocks and sockets, so more files than cores run at once.
    maxWorkers: 4,
  },
});
