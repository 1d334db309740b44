export { chooseName, foldersWithId, listFolders, openFolder } from './choose.ts';
export {
  type Damage,
  damageAt,
  hasDamage,
  noteDamage,
  skipUnreadable,
  takeDamage,
  throwIfDamaged,
  UnreadableRecord,
} from './damage.ts';
export { isMissing, isWritable, syncDirectory } from './disk.ts';
export { endingOf, noteEnding } from './ending.ts';
export { CrawlFolder, type StoredFile } from './folder.ts';
export { type LockName, tryLock, tryLockFile } from './lock.ts';
export { FOLDER_FORMAT } from './manifest.ts';
