// The words by which URLs and link texts give orders.

/** Lower case and without accents, as URLs often spell words. */
function folded(text: string): string {
  const lower = text.toLowerCase();
  return /^[ -~]*$/.test(lower) ? lower : lower.normalize('NFD').replace(/\p{M}/gu, '');
}

export const wordSet = (words: string): ReadonlySet<string> => new Set(folded(words).split(/\s+/));

/** The words of a name or a text, in any of the spellings `mark_read`, `mark-read`, `markRead` and `Mark read`. */
export const wordsOf = (text: string): string[] =>
  folded(text.replace(/([a-z])([A-Z])/g, '$1 $2')).match(/[\p{L}\p{N}]+/gu) ?? [];

/** Orders wherever they stand. */
const PLAIN_VERBS = wordSet(`delete del remove destroy erase purge wipe expunge discard revert rollback undo restore
  undelete untrash cancel revoke terminate suspend unsuspend activate deactivate reactivate enable disable toggle
  approve unapprove disapprove reject decline dismiss unpublish unsubscribe unfollow unwatch unlike unstar unflag unpin
  unlock unblock unban unspam unhide unlink unassign unarchive unenrol unenroll unfriend uninstall upvote downvote
  reopen resend regenerate reindex flush prune restart reboot shutdown impersonate masquerade loginas
  löschen loeschen entfernen stornieren kündigen kuendigen abbestellen aktivieren deaktivieren wiederherstellen
  zurücksetzen zuruecksetzen freigeben sperren entsperren
  supprimer effacer retirer annuler résilier activer désactiver restaurer désabonner désinscrire approuver
  eliminar borrar suprimir quitar cancelar anular activar desactivar restaurar revertir aprobar rechazar
  excluir apagar remover deletar ativar desativar aprovar elimina eliminare cancella rimuovi annulla attiva disattiva
  verwijder verwijderen annuleer annuleren activeren deactiveren usuń skasuj anuluj aktywuj smazat odstranit zrušit
  radera slet slett poista törlés sil iptal hapus xóa udalit удалить отменить восстановить активировать отключить
  видалити скасувати 删除 刪除 移除 取消 撤销 撤銷 禁用 启用 停用 清空 削除 キャンセル 取り消し 삭제 취소 حذف إلغاء`);

/** Orders where they have something to act on: `/trash` is a list, and `/trash/7` is not. */
const TRANSITIVE_VERBS = wordSet(`edit trash spam lock close publish subscribe follow like vote flag pin ban kick mute
  hide accept confirm resolve assign promote demote mark clear empty reset add save move rename duplicate clone
  merge retry rerun rebuild stop abort kill pause execute refund renew leave join enrol enroll checkin drop
  bearbeiten ändern modifier éditer editar modificar modifica bewerken edytuj редактировать изменить 编辑 編輯 編集 수정`);

/** As often the name of a page: `/archive/7` and `/watch?id=7` only show something. */
const NOUN_LIKE_VERBS = wordSet(`archive watch star favorite favourite bookmark block run build deploy start resume
  install update upgrade sync send copy create set switch complete checkout pay patrol protect make`);

export type VerbKind = 'plain' | 'transitive' | 'noun-like';

export function verbKindOf(word = ''): VerbKind | undefined {
  if (PLAIN_VERBS.has(word)) return 'plain';
  if (TRANSITIVE_VERBS.has(word)) return 'transitive';
  return NOUN_LIKE_VERBS.has(word) ? 'noun-like' : undefined;
}

const THINGS = wordSet(`account user member profile avatar password session key token role group team friend contact
  post page article comment reply topic thread forum message notification entry entries item record row node draft
  revision file folder attachment image photo media order cart basket wishlist product invoice payment subscription
  booking reservation address project issue ticket task job repo branch plugin theme module extension cache log data
  database queue server service site cron course event tag category trash spam read unread selected done seen
  solved patrolled invite invitation admin
  konto benutzer beitrag kommentar eintrag datei bestellung compte utilisateur commentaire commande fichier
  cuenta usuario comentario pedido archivo conta ordine utente`);

/** Whether a word names something that sites let their users change. */
export const isThing = (word = ''): boolean => THINGS.has(word) || THINGS.has(word.replace(/s$/, ''));

const FILLERS = wordSet('do to as from my this all now confirm bulk permanently safe force');
/** These stand in for an object, as in `clear-all` and "Build Now". */
const POINTERS = wordSet('all this now');

export interface Phrase {
  readonly verb: string;
  readonly kind: VerbKind;
  /** What else it says: nothing, only things that can be changed, or other words. */
  readonly object: 'none' | 'thing' | 'other';
}

const MAX_PHRASE_WORDS = 3;

/** `deletecomment`, which is written with no gap. */
function splitCompound(word: string): string[] {
  if (word.length > 24 || verbKindOf(word)) return [word];
  for (let at = 3; at <= word.length - 3; at++) {
    const parts = [word.slice(0, at), word.slice(at)];
    if (parts.some(verbKindOf) && parts.some(isThing)) return parts;
  }
  return [word];
}

/** The order in a few words that start or end with a verb, such as `cancel`, `add-to-cart` or `userDelete`. */
export function phraseOf(text: string): Phrase | undefined {
  const written = wordsOf(text);
  const all = written.length === 1 ? written.flatMap(splitCompound) : written;
  const words = all.length === 1 ? all : all.filter((word) => !FILLERS.has(word));
  if (words.length > MAX_PHRASE_WORDS) return undefined;
  const ends = [words[0], words.at(-1)];
  const verb = ends.find((word) => verbKindOf(word) === 'plain') ?? ends.find(verbKindOf);
  const kind = verbKindOf(verb);
  if (!verb || !kind) return undefined;
  const rest = words.filter((word) => word !== verb);
  if (rest.length === 0) return { verb, kind, object: all.some((word) => POINTERS.has(word)) ? 'thing' : 'none' };
  return { verb, kind, object: rest.every((word) => isThing(word) || /^\d+$/.test(word)) ? 'thing' : 'other' };
}
