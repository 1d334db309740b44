#!/usr/bin/env node
// The image's `weft`: takes the identity of the user on the host, and then is the command in this very process.
import { chownSync, readdirSync, statSync } from 'node:fs';
import { demoArguments, dropProxyOption, hasSeeds } from '../demo/crawl.mjs';
import { bypassProxy, lostOutput } from './surroundings.mjs';

const { env } = process;
const ownerOf = (path) => statSync(path, { throwIfNoEntry: false });

/**
 * Files in a bind mount keep the number of the user who wrote them, so root gives way to the data folder's owner.
 * A folder that Docker has just made is root's and empty, and first goes to the owner of the checkout.
 */
function becomeOwnerOf(data) {
  const checkout = ownerOf('config');
  if (checkout && ownerOf(data)?.uid === 0 && readdirSync(data).length === 0)
    chownSync(data, checkout.uid, checkout.gid);
  const owner = ownerOf(data);
  if (!owner) return;
  process.setgroups([]);
  process.setgid(owner.gid);
  process.setuid(owner.uid);
}

if (process.getuid() === 0) becomeOwnerOf(env.WEFT_DATA || 'crawls');

const words = process.argv.slice(2);
const lost = env.HOST_FOLDER && lostOutput(words);
if (lost) {
  console.error(
    `weft: ${lost} would vanish with the container. Give --out a path in this folder, or mount one with -v.`,
  );
  process.exit(2);
}

if (env.DEMO_HOST) bypassProxy(env, env.DEMO_HOST);
const isBareCoordinator = words.filter((word) => word !== '--keep-running').join(' ') === 'coordinator';
if (isBareCoordinator && env.DEMO_SITE && !hasSeeds(env)) {
  dropProxyOption(env);
  process.argv.push(...demoArguments(env.DEMO_SITE));
}

await import('../dist/apps/cli/main.js');
