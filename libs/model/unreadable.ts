/** Why a document that was fetched gives no text. */
export const UNREADABLE_REASONS = {
  scanned: 'Its pages are pictures, and Weft does no OCR.',
  encrypted: 'It needs a password.',
  'cut-off': 'Its body was cut short. Crawl it with a larger --max-body-size, or --timeout if it was slow.',
  damaged: 'It is not a valid file of its type.',
  undecodable: 'Its body is compressed in a way that cannot be undone. The warc format has it as it came.',
  'too-slow': 'Reading it took longer than the limit.',
  'too-large': 'Reading it needs more memory than the limit.',
} as const;

export type UnreadableReason = keyof typeof UNREADABLE_REASONS;
