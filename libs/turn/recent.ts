/** Long URLs count for more, so that the bound holds in bytes too. */
const CHARACTERS_EACH = 100;

/** The strings met lately, in two generations. It is asked for every link, where an LRU's bookkeeping would show. */
export class Recent {
  private young = new Set<string>();
  private old = new Set<string>();
  private weight = 0;
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  has(text: string): boolean {
    if (this.young.has(text)) return true;
    if (!this.old.has(text)) return false;
    this.add(text);
    return true;
  }

  add(text: string): void {
    this.young.add(text);
    this.weight += Math.max(1, text.length / CHARACTERS_EACH);
    if (this.weight < this.limit) return;
    [this.old, this.young, this.weight] = [this.young, new Set(), 0];
  }
}
