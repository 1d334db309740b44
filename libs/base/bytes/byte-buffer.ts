/** Bytes gathered in linear time and space, however small the pieces. A lone piece is never copied. */
export class ByteBuffer {
  private store: Buffer = Buffer.alloc(0);
  private used = 0;

  get length(): number {
    return this.used;
  }

  add(piece: Buffer): void {
    const length = this.used + piece.length;
    if (this.used === 0) {
      this.store = piece;
    } else {
      if (length > this.store.length) {
        const larger = Buffer.allocUnsafe(Math.max(length, this.used * 2));
        this.store.copy(larger, 0, 0, this.used);
        this.store = larger;
      }
      this.store.set(piece, this.used);
    }
    this.used = length;
  }

  all(): Buffer {
    return this.used === this.store.length ? this.store : this.store.subarray(0, this.used);
  }
}
