export { connectRedis, describeRedis, redisTrouble } from './connect.ts';
export { type PrivateRedis, startPrivateRedis } from './private.ts';
