// All tests that need OpenSearch are in this one file, so that one server does for them.
import { afterAll, beforeAll, describe } from 'vitest';
import { canRun } from '../support/needs.ts';
import { hasOpenSearch, NO_OPENSEARCH, startOpenSearch } from '../support/opensearch.ts';
import { shared } from './opensearch/shared.ts';

describe.runIf(canRun(hasOpenSearch, NO_OPENSEARCH))('OpenSearch', async () => {
  beforeAll(async () => {
    shared.server = await startOpenSearch();
  }, 300_000);
  afterAll(() => shared.server?.close());

  await import('./opensearch/searching.ts');
  await import('./opensearch/indexing.ts');
  await import('./opensearch/faults.ts');
  await import('./opensearch/commands.ts');
});
