import { hashKey, KeyTable } from './key-table.ts';
import { Scratch } from './scratch.ts';

const LENGTH_BYTES = 4;

/** A Map from texts to values that JSON can hold. A key is kept only as its 64-bit hash, as a URL is in the seen set. */
export class StringTable<Value = string> {
  private readonly offsets = new KeyTable();
  private readonly values = new Scratch();
  private end = 0;

  has(key: string): boolean {
    return this.offsets.get(hashKey(key)) !== undefined;
  }

  get(key: string): Value | undefined {
    const offset = this.offsets.get(hashKey(key));
    return offset === undefined ? undefined : this.read(Number(offset)).value;
  }

  set(key: string, value: Value): void {
    const json = JSON.stringify(value);
    const bytes = Buffer.allocUnsafe(LENGTH_BYTES + Buffer.byteLength(json));
    bytes.writeUInt32LE(bytes.write(json, LENGTH_BYTES));
    this.values.write(this.end, bytes);
    this.offsets.set(hashKey(key), BigInt(this.end));
    this.end += bytes.length;
  }

  /** Rises with every `set`, from 0. */
  get mark(): number {
    return this.end;
  }

  /** Every value that was set since the table had that mark, in order, replaced ones too. */
  *setSince(mark: number): Generator<Value> {
    for (let offset = mark; offset < this.end; ) {
      const { value, next } = this.read(offset);
      yield value;
      offset = next;
    }
  }

  /** Frees its files at once. It cannot be used after that. */
  close(): void {
    this.offsets.close();
    this.values.close();
  }

  private read(offset: number): { value: Value; next: number } {
    const length = Buffer.allocUnsafe(LENGTH_BYTES);
    this.values.read(offset, length);
    const json = Buffer.allocUnsafe(length.readUInt32LE());
    this.values.read(offset + LENGTH_BYTES, json);
    return { value: JSON.parse(json.toString()), next: offset + LENGTH_BYTES + json.length };
  }
}
