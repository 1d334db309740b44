/** The copy of a larger page is not kept for the sake of its next reader. */
const MAX_KEPT_BYTES = 1024 * 1024;

const copies = new WeakMap<Buffer, string>();

/** A character for each byte. A page's readers share one copy. */
export function latin1Of(body: Buffer): string {
  const text = copies.get(body) ?? body.toString('latin1');
  if (body.length <= MAX_KEPT_BYTES) copies.set(body, text);
  return text;
}

/** For the page's last reader. V8 moves what a WeakMap holds to the old heap, which costs more than the copy did. */
export function takeLatin1Of(body: Buffer): string {
  const text = latin1Of(body);
  copies.delete(body);
  return text;
}
