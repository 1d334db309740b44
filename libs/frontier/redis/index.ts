export { describeRedis } from './address.ts';
export { connectRedis, RedisUnreachable, redisTrouble } from './connect.ts';
export { type PrivateRedis, servesDirectory, startPrivateRedis } from './private.ts';
export { renameCrawl } from './rename.ts';
