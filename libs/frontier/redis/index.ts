export { describeRedis } from './address.ts';
export { connectRedis, type RedisClient, RedisUnreachable, redisTrouble } from './connect.ts';
export { type PrivateRedis, servesDirectory, startPrivateRedis } from './private.ts';
export { renameCrawl } from './rename.ts';
