import { defineConfig } from 'vitest/config';
import { AWS_ISOLATION } from '../support/aws-isolation.ts';

export default defineConfig({
  test: {
    env: AWS_ISOLATION,
    include: ['test/scale/*.scale.ts'],
    // Tests wait on conditions; these only bound a test that hangs.
    testTimeout: 240_000,
    hookTimeout: 120_000,
    reporters: ['verbose'],
    maxWorkers: 3,
    maxConcurrency: 2,
  },
});
