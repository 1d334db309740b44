/** Bytes gathered in linear time and space, however small the pieces. A lone piece is never copied. */
export class Bytes {
  #store: Buffer = Buffer.alloc(0);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  add(piece: Buffer): void {
    const length = this.#length + piece.length;
    if (this.#length === 0) {
      this.#store = piece;
    } else {
      if (length > this.#store.length) {
        const larger = Buffer.allocUnsafe(Math.max(length, this.#length * 2));
        this.#store.copy(larger, 0, 0, this.#length);
        this.#store = larger;
      }
      this.#store.set(piece, this.#length);
    }
    this.#length = length;
  }

  all(): Buffer {
    return this.#length === this.#store.length ? this.#store : this.#store.subarray(0, this.#length);
  }
}
