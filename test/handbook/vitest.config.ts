import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/handbook/*.check.ts'],
    // This only bounds a test that hangs.
    testTimeout: 900_000,
    reporters: ['verbose'],
  },
});
