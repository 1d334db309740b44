import type { Connection } from './connection.ts';

/** Idle connections, under a key that names origin and proxy. When it is full, the longest idle is closed. */
export class ConnectionPool {
  private readonly size: number;
  private readonly byKey = new Map<string, Connection[]>();
  /** Longest idle first. */
  private readonly keys = new Map<Connection, string>();

  constructor(size: number) {
    this.size = size;
  }

  take(key: string, allows: (address: string) => boolean): Connection | undefined {
    const connection = this.byKey
      .get(key)
      ?.findLast((each) => each.isOpen && each.guardedAddresses.every((address) => allows(address)));
    if (connection) this.forget(connection);
    return connection;
  }

  put(key: string, connection: Connection): void {
    this.keys.set(connection, key);
    const idle = this.byKey.get(key);
    if (idle) idle.push(connection);
    else this.byKey.set(key, [connection]);
    this.shrinkTo(this.size);
  }

  forget(connection: Connection): void {
    const key = this.keys.get(connection);
    if (key === undefined) return;
    this.keys.delete(connection);
    const idle = this.byKey.get(key) ?? [];
    if (idle.length > 1) idle.splice(idle.lastIndexOf(connection), 1);
    else this.byKey.delete(key);
  }

  close(): void {
    this.shrinkTo(0);
  }

  private shrinkTo(size: number): void {
    if (this.keys.size <= size) return;
    for (const connection of this.keys.keys()) {
      this.forget(connection);
      connection.close();
      if (this.keys.size <= size) return;
    }
  }
}
