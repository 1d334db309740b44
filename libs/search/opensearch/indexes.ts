import { UserError } from '../../base/index.ts';
import type { OpenSearchConnection } from './connection.ts';
import { OpenSearchError, unlessIndexMissing } from './errors.ts';
import { MAPPING_FORMAT, PAGES_INDEX, STATE_INDEX } from './mapping.ts';

interface IndexInfo {
  readonly settings: { readonly index: { readonly uuid: string } };
  readonly mappings?: { readonly _meta?: { readonly format?: number } };
}

const behind = (alias: string): string => `${alias}-0`;

/**
 * A crawl's two indexes. Both are written through aliases, with `require_alias`: a write to an index that was deleted
 * then fails, where it would else make one with a guessed mapping.
 */
export class CrawlIndexes {
  readonly connection: OpenSearchConnection;
  readonly pages: string;
  readonly state: string;

  constructor(connection: OpenSearchConnection, name: string) {
    this.connection = connection;
    this.pages = name;
    // So that the pattern weft-* means pages alone.
    this.state = name.replace('-', '_state-');
  }

  /** It changes whenever either index is made anew. Undefined if one is missing. */
  async epoch(): Promise<string | undefined> {
    const ids = await Promise.all([this.idOf(this.pages), this.idOf(this.state)]);
    return ids.includes(undefined) ? undefined : ids.join('');
  }

  /** Makes those that are missing, and gives the epoch. */
  async create(): Promise<string> {
    const epoch = await this.epoch();
    if (epoch) return epoch;
    await this.createOne(this.state, STATE_INDEX);
    await this.createOne(this.pages, PAGES_INDEX);
    const made = await this.epoch();
    if (made) return made;
    throw this.connection.errorFor({ status: 503, error: { reason: 'an index that was just made is missing' } });
  }

  /** False if there were no pages. */
  async remove(): Promise<boolean> {
    await this.removeOne(this.state);
    return this.removeOne(this.pages);
  }

  /** Lets searches see all that was written. */
  async refresh(): Promise<void> {
    await this.connection.ask((client) => client.indices.refresh({ index: [this.pages, this.state] }));
  }

  private async idOf(alias: string): Promise<string | undefined> {
    const index = behind(alias);
    const found = await this.connection
      .ask<Record<string, IndexInfo>>((client) => client.indices.get({ index }))
      .catch(unlessIndexMissing);
    const { mappings, settings } = found?.[index] ?? {};
    const format = mappings?._meta?.format ?? MAPPING_FORMAT;
    if (format <= MAPPING_FORMAT) return settings?.index.uuid;
    throw new UserError(
      `The index ${alias} has format ${format}, and this Weft knows ${MAPPING_FORMAT}. Upgrade Weft.`,
    );
  }

  private async removeOne(alias: string): Promise<boolean> {
    const removal = this.connection.ask((client) => client.indices.delete({ index: behind(alias) }));
    return (await removal.catch(unlessIndexMissing)) !== undefined;
  }

  private async createOne(alias: string, definition: object): Promise<void> {
    const body = { ...definition, aliases: { [alias]: {} } };
    try {
      await this.connection.ask((client) => client.indices.create({ index: behind(alias), body }));
    } catch (error) {
      const type = error instanceof OpenSearchError && error.failure.error?.type;
      if (type !== 'resource_already_exists_exception') throw error;
    }
  }
}
