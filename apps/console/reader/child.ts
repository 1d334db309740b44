// The entry of a reader's process.
import { basename, dirname } from 'node:path';
import { messageOf, UsageError, UserError } from '../../../libs/errors/index.ts';
import { CrawlFolder } from '../../../libs/folder/index.ts';
import { questions } from './questions.ts';
import type { Answer, Question } from './reader.ts';

async function answer({ id, path, verb, query }: Question): Promise<Answer> {
  try {
    const folder = await CrawlFolder.find(dirname(path), basename(path));
    if (!folder) return { id, error: { status: 404, message: 'The crawl has just been deleted.' } };
    return { id, value: await questions[verb](folder, query as never) };
  } catch (error) {
    const status = error instanceof UsageError ? 400 : error instanceof UserError ? 409 : undefined;
    return { id, error: { status, message: messageOf(error) } };
  }
}

process.on('message', async (question: Question) => process.send?.(await answer(question), () => {}));
