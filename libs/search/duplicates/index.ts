export { NEAR, resemblance, type Signature, signatureOf } from './signature.ts';
