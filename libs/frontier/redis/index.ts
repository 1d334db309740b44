export { describeRedis } from './address.ts';
export { connectRedis, redisTrouble } from './connect.ts';
export { type PrivateRedis, startPrivateRedis } from './private.ts';
