import { readFile } from 'node:fs/promises';
import { type Reply, textReply } from './reply.ts';

/** One of the files that are built from in-page/. */
export async function builtFile(name: 'page.js' | 'viewer.js' | 'viewer.css'): Promise<Reply> {
  const type = name.endsWith('.css') ? 'text/css' : 'text/javascript';
  return textReply(200, await readFile(new URL(`in-page/${name}`, import.meta.url)), type);
}
