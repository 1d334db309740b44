import type { UnreadableReason } from '../../model/index.ts';

export type DocumentFormat = 'pdf' | 'docx' | 'markdown';

export interface ConversionTask {
  readonly format: DocumentFormat;
  /** Markdown comes as UTF-8. */
  readonly bytes: Uint8Array;
  /** Only the title and the links are wanted, so text that has neither may be passed over. */
  readonly linksOnly?: boolean;
}

/** What a file says of itself, as it wrote it. Dates are in ISO 8601 where the format has a syntax for them. */
export interface DocumentProperties {
  readonly title?: string;
  readonly description?: string;
  readonly author?: string;
  readonly published?: string;
  readonly modified?: string;
  readonly lang?: string;
}

/** A document as a fragment of HTML, which is as little to be trusted as any page. */
export interface ConvertedDocument extends DocumentProperties {
  readonly html: string;
}

export type Conversion = ConvertedDocument | { readonly unreadable: UnreadableReason };

export interface ConversionLimits {
  readonly ms: number;
  /** Resident memory of the converting process. */
  readonly bytes: number;
}
