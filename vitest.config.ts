import { defineConfig } from 'vitest/config';
import { AWS_ISOLATION } from './test/support/aws-isolation.ts';

export default defineConfig({
  test: {
    env: AWS_ISOLATION,
    include: ['test/{unit,e2e}/**/*.test.ts'],
    // Tests wait on conditions; these only bound a test that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // End-to-end tests mostly wait on clocks and sockets, so more files than cores run at once.
    maxWorkers: 4,
  },
});
