export { describeRedis } from './address.ts';
export { duplicateOf, isCluster, isOutage, primariesOf, type RedisClient, watchServers } from './client.ts';
export { connectRedis } from './connect.ts';
export { redisTrouble } from './health.ts';
export { type PrivateRedis, servesDirectory, startPrivateRedis } from './private.ts';
export { removeCrawl } from './remove.ts';
export { renameCrawl } from './rename.ts';
export { RedisUnreachable } from './server.ts';
