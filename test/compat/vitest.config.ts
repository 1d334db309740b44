import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/compat/*.record.ts'], testTimeout: 300_000 },
});
