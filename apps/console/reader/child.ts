// The entry of a reader's process.
import { basename, dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { messageOf, UsageError, UserError } from '../../../libs/base/index.ts';
import { CrawlFolder, useAwsVariables } from '../../../libs/storage/index.ts';
import { questions } from './questions.ts';
import type { ReaderReply, ReaderRequest } from './reader.ts';

/** Kept between requests, since a folder remembers what it has listed of its store. */
const folders = new LRUCache<string, CrawlFolder>({ max: 20 });

function statusFor(error: unknown): 400 | 409 | undefined {
  if (error instanceof UsageError) return 400;
  return error instanceof UserError ? 409 : undefined;
}

async function answer({ id, path, verb, query }: ReaderRequest): Promise<ReaderReply> {
  try {
    const folder = await CrawlFolder.find(dirname(path), basename(path));
    if (!folder) return { id, error: { status: 404, message: 'The crawl has just been deleted.' } };
    const key = `${folder.id} ${folder.path}`;
    const kept = folders.get(key) ?? folder;
    folders.set(key, kept);
    return { id, value: await questions[verb](kept, query as never) };
  } catch (error) {
    return { id, error: { status: statusFor(error), message: messageOf(error) } };
  }
}

useAwsVariables(process.env);
process.on('message', async (question: ReaderRequest) => process.send?.(await answer(question), () => {}));
