export { describeRedis } from './address.ts';
export { connectRedis, RedisUnreachable, redisTrouble } from './connect.ts';
export { type PrivateRedis, startPrivateRedis } from './private.ts';
