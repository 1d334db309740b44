export { MIN_NEAR_RESEMBLANCE, resemblance, type Signature, signatureOf } from './signature.ts';
