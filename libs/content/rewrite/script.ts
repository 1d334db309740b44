// The URLs in scripts that no code in the page can intercept: those of modules.
import { type Retarget, type Rewriting, retargeter } from './edits.ts';

const IMPORTED = /(\b(?:from|import)\s{0,8}(?:\(\s{0,8})?["'`])((?:https?:)?\/\/[\w.:[\]-]+\/)/g;
const IN_IMPORT_MAP = /(")((?:https?:)?\/\/[\w.:[\]-]+\/)/g;

/** Only the origins are replaced, so the text may be in any encoding. */
export const retargetModules = (script: string, retarget: Retarget, isImportMap = false): string =>
  script.replace(
    isImportMap ? IN_IMPORT_MAP : IMPORTED,
    (_, before: string, origin: string) => before + (retarget(origin, 'asset') ?? origin),
  );

export const rewriteImports = (body: Buffer, rewriting: Rewriting): Buffer =>
  Buffer.from(retargetModules(body.toString('latin1'), retargeter(rewriting, rewriting.url, 'utf-8')), 'latin1');
