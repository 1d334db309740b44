import { defineConfig } from 'vitest/config';
import { AWS_ISOLATION } from '../support/aws-isolation.ts';

// Each of these installs every dependency anew, which is too slow for `npm test`.
export default defineConfig({
  test: {
    env: AWS_ISOLATION,
    include: ['test/install/*.check.ts'],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    maxWorkers: 2,
  },
});
