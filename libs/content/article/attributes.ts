import { TagReader } from '../parse/tag-reader.ts';
import type { PageMarkup } from './markup.ts';

/** No real element has more, and the limit bounds what a list of them costs. */
const MAX_LISTED = 100;

/** Decoded values by lower-case name. A Map will do. */
interface AttributeValues extends Iterable<[name: string, value: string]> {
  get(name: string): string | undefined;
}

/** The attributes of the tag that a reader is at. Of two values for one name, the first counts. */
export class CurrentTag implements AttributeValues {
  private readonly page: PageMarkup;
  private readonly tags: TagReader;

  constructor(page: PageMarkup, tags: TagReader) {
    this.page = page;
    this.tags = tags;
  }

  get(name: string): string | undefined {
    const written = this.tags.attribute(name);
    return written && this.page.attribute(written);
  }

  *[Symbol.iterator](): Generator<[name: string, value: string]> {
    let count = 0;
    for (const [name, written] of this.tags.attributes()) {
      if (++count > MAX_LISTED) return;
      yield [name, this.page.attribute(written)];
    }
  }

  /** Attributes that outlast the reader's next step. */
  keep(): Attributes {
    const { page, tags } = this;
    const isBare = tags.end - tags.start === tags.name.length + '<>'.length;
    return isBare ? NO_ATTRIBUTES : new Attributes(new PassedTag(page, tags.start), this);
  }
}

/** A tag that is read again if it is asked about, which few are. */
class PassedTag implements AttributeValues {
  private readonly page: PageMarkup;
  private readonly start: number;
  private values: Map<string, string> | undefined;

  constructor(page: PageMarkup, start: number) {
    this.page = page;
    this.start = start;
  }

  get(name: string): string | undefined {
    return this.reread().get(name);
  }

  [Symbol.iterator](): Iterator<[name: string, value: string]> {
    return this.reread()[Symbol.iterator]();
  }

  private reread(): Map<string, string> {
    if (this.values) return this.values;
    const tags = new TagReader(this.page.markup, this.start);
    tags.next();
    this.values = new Map();
    for (const [name, value] of new CurrentTag(this.page, tags))
      if (!this.values.has(name)) this.values.set(name, value);
    return this.values;
  }
}

/** An element's attributes. Those that are asked of every element are fields. */
export class Attributes implements AttributeValues {
  readonly class: string | undefined;
  readonly id: string | undefined;
  readonly role: string | undefined;
  readonly href: string | undefined;
  readonly style: string | undefined;
  readonly hidden: string | undefined;
  readonly ariaHidden: string | undefined;
  readonly itemprop: string | undefined;
  private readonly all: AttributeValues;

  /** `atHand` has the same values as `all`, and is not kept. */
  constructor(all: AttributeValues, atHand = all) {
    this.class = atHand.get('class');
    this.id = atHand.get('id');
    this.role = atHand.get('role');
    this.href = atHand.get('href');
    this.style = atHand.get('style');
    this.hidden = atHand.get('hidden');
    this.ariaHidden = atHand.get('aria-hidden');
    this.itemprop = atHand.get('itemprop');
    this.all = all;
  }

  get(name: string): string | undefined {
    return this.all.get(name);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  [Symbol.iterator](): Iterator<[name: string, value: string]> {
    return this.all[Symbol.iterator]();
  }
}

export const NO_ATTRIBUTES = new Attributes(new Map());
