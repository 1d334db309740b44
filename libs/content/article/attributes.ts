/** No real element has more, and the limit keeps each search short. */
const MAX_ATTRIBUTES = 100;

/** An element's attributes. Most elements have one or two, for which a list is much cheaper to make than a Map. */
export class Attributes {
  /** Each name, and then its value. */
  private readonly list: string[] = [];

  get size(): number {
    return this.list.length / 2;
  }

  /** Of two values for one name, the first counts. */
  add(name: string, value: string): void {
    if (this.size < MAX_ATTRIBUTES) this.list.push(name, value);
  }

  get(name: string): string | undefined {
    const { list } = this;
    for (let at = 0; at < list.length; at += 2) if (list[at] === name) return list[at + 1];
    return undefined;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  *[Symbol.iterator](): Generator<[name: string, value: string]> {
    for (let at = 0; at < this.list.length; at += 2) yield this.list.slice(at, at + 2) as [string, string];
  }
}
