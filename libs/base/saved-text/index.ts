export { decodeSaved, decodeSavedStream } from './decode.ts';
export { utf16Of } from './encoding.ts';
export { parseEnvFile } from './env-file.ts';
