export { chooseName, openFolder } from './choose.ts';
export { CrawlFolder, FOLDER_FORMAT, listFolders, type StoredFile, syncDirectory } from './folder.ts';
export { type LockName, tryLock } from './lock.ts';
