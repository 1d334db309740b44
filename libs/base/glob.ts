// Globs in which `*` stands for any run of characters, and all else for itself.

/** Takes each part at its first place, which is never worse than a later one: so there is no backtracking. */
function matchesParts(text: string, parts: readonly string[]): boolean {
  const first = parts[0] ?? '';
  if (parts.length === 1) return text === first;
  const last = parts.at(-1) ?? '';
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let from = first.length;
  for (const part of parts.slice(1, -1)) {
    const at = text.indexOf(part, from);
    if (at === -1) return false;
    from = at + part.length;
  }
  return text.length - last.length >= from;
}

export interface RankedGlob {
  readonly glob: string;
  /** Of several globs that match, the one with the lowest rank is found. */
  readonly rank: number;
}

interface Branches {
  /** The globs that have no character left. */
  readonly ended: readonly RankedGlob[];
  readonly wildcard: TrieNode | undefined;
  readonly literals: ReadonlyMap<string, TrieNode>;
}

/** So few globs are tried one by one, which keeps the trie small. */
const LEAF_SIZE = 4;

/** The globs that share their first `depth` characters, by rank. It is split only once a text gets this far. */
class TrieNode {
  readonly lowestRank: number;
  readonly leaf: readonly (RankedGlob & { readonly parts: readonly string[] })[] | undefined;
  private readonly depth: number;
  private unsplit: readonly RankedGlob[];
  private split: Branches | undefined;

  constructor(globs: readonly RankedGlob[], depth: number) {
    this.lowestRank = globs[0]?.rank ?? Infinity;
    this.leaf = globs.length > LEAF_SIZE ? undefined : globs.map((each) => ({ ...each, parts: each.glob.split('*') }));
    this.depth = depth;
    this.unsplit = globs;
  }

  get branches(): Branches {
    if (this.split) return this.split;
    const groups = new Map<string, RankedGlob[]>();
    for (const each of this.unsplit) {
      const next = each.glob.charAt(this.depth);
      const group = groups.get(next) ?? [];
      group.push(each);
      groups.set(next, group);
    }
    const ended = groups.get('') ?? [];
    groups.delete('');
    const literals = new Map([...groups].map(([next, globs]) => [next, new TrieNode(globs, this.depth + 1)]));
    const wildcard = literals.get('*');
    literals.delete('*');
    this.unsplit = [];
    this.split = { ended, wildcard, literals };
    return this.split;
  }
}

/** Many globs in one trie, so that a text meets only those whose beginning it matches. */
export class GlobIndex {
  private readonly root: TrieNode;

  constructor(globs: readonly RankedGlob[]) {
    const tidy = globs.map(({ glob, rank }) => ({ glob: glob.replace(/\*+/g, '*'), rank }));
    tidy.sort((a, b) => a.rank - b.rank);
    this.root = new TrieNode(tidy, 0);
  }

  /** The lowest rank that matches the whole text and that `confirms` agrees to, or Infinity if there is none. */
  lowestMatch(text: string, confirms: (rank: number) => boolean = () => true): number {
    let lowest = Infinity;
    /** Where the text first reached each wildcard. Reaching it later can match nothing more. */
    const wildcards = new Map<TrieNode, number>();

    function descend(from: TrieNode, start: number): void {
      let node: TrieNode | undefined = from;
      for (let at = start; node && node.lowestRank < lowest; at++) {
        if (node.leaf) {
          const found = node.leaf.find(
            ({ rank, parts }) => rank < lowest && matchesParts(text, parts) && confirms(rank),
          );
          lowest = found?.rank ?? lowest;
          return;
        }
        const { ended, wildcard, literals }: Branches = node.branches;
        if (at === text.length) lowest = ended.find(({ rank }) => rank < lowest && confirms(rank))?.rank ?? lowest;
        if (wildcard && !wildcards.has(wildcard)) wildcards.set(wildcard, at);
        node = literals.get(text.charAt(at));
      }
    }

    descend(this.root, 0);
    // The loop also takes the wildcards that it adds.
    for (const [node, first] of wildcards) {
      const last = node.leaf ? first : text.length;
      for (let start = first; start <= last; start++) descend(node, start);
    }
    return lowest;
  }
}
