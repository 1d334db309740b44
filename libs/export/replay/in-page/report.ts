/** What an archived page tells the viewer. Its scripts can send anything, so the viewer checks it. */
export interface PageReport {
  readonly href: string;
  readonly title?: string;
  /** It is about to go there. An image or a PDF has no script to say that it has come. */
  readonly isDestination?: boolean;
}
