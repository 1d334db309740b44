import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/browser/*.check.ts'],
    // This only bounds a test that hangs.
    testTimeout: 1_800_000,
    reporters: ['verbose'],
  },
});
