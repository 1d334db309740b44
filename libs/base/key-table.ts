/** A 64-bit number for each URL fingerprint, in 17 bytes a cell, where a Map takes over 100 and ends at 16 million. */
export class KeyTable {
  /** Each key is followed by its value. */
  private pairs = new BigInt64Array(2048);
  private used = new Uint8Array(1024);
  private size = 0;

  get isEmpty(): boolean {
    return this.size === 0;
  }

  get(key: bigint): bigint | undefined {
    const cell = this.cellOf(key);
    return this.used[cell] ? this.pairs[2 * cell + 1] : undefined;
  }

  set(key: bigint, value: bigint): void {
    const cell = this.cellOf(key);
    this.pairs[2 * cell] = key;
    this.pairs[2 * cell + 1] = value;
    if (this.used[cell]) return;
    this.used[cell] = 1;
    if (++this.size > this.used.length * 0.75) this.grow();
  }

  private cellOf(key: bigint): number {
    let cell = Number(BigInt.asUintN(32, key)) % this.used.length;
    while (this.used[cell] && this.pairs[2 * cell] !== key) cell = (cell + 1) % this.used.length;
    return cell;
  }

  private grow(): void {
    const { pairs, used } = this;
    [this.pairs, this.used, this.size] = [new BigInt64Array(pairs.length * 2), new Uint8Array(used.length * 2), 0];
    used.forEach((isUsed, cell) => {
      if (isUsed) this.set(pairs[2 * cell] ?? 0n, pairs[2 * cell + 1] ?? 0n);
    });
  }
}
