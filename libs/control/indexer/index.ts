import { type Service, serveCrawls } from '../serve.ts';
import { type IndexerMachine, runIndexerSession } from './session.ts';

/** Keeps the index of one crawl, or of all on a Redis, up with its page logs. */
export function runIndexer(service: Service, machine: IndexerMachine): Promise<void> {
  return serveCrawls(service, {
    servesFinished: true,
    passesOver: ({ noIndex }) => noIndex,
    serve: (served) => runIndexerSession(served, machine, service.signal),
  });
}
