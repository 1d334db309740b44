import type { Connection } from './connection.ts';

/** Idle connections by origin, which here includes the proxy. Past its size, the one that has waited longest is closed. */
export class Pool {
  readonly #size: number;
  readonly #byOrigin = new Map<string, Connection[]>();
  /** Longest idle first. */
  readonly #origins = new Map<Connection, string>();

  constructor(size: number) {
    this.#size = size;
  }

  take(origin: string, allows: (address: string) => boolean): Connection | undefined {
    const connection = this.#byOrigin
      .get(origin)
      ?.findLast((each) => each.isOpen && each.judged.every((address) => allows(address)));
    if (connection) this.forget(connection);
    return connection;
  }

  put(origin: string, connection: Connection): void {
    this.#origins.set(connection, origin);
    const idle = this.#byOrigin.get(origin);
    if (idle) idle.push(connection);
    else this.#byOrigin.set(origin, [connection]);
    this.#shrinkTo(this.#size);
  }

  forget(connection: Connection): void {
    const origin = this.#origins.get(connection);
    if (origin === undefined) return;
    this.#origins.delete(connection);
    const idle = this.#byOrigin.get(origin) ?? [];
    if (idle.length > 1) idle.splice(idle.lastIndexOf(connection), 1);
    else this.#byOrigin.delete(origin);
  }

  close(): void {
    this.#shrinkTo(0);
  }

  #shrinkTo(size: number): void {
    if (this.#origins.size <= size) return;
    for (const connection of this.#origins.keys()) {
      this.forget(connection);
      connection.close();
      if (this.#origins.size <= size) return;
    }
  }
}
