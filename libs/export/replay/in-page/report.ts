/** What an archived page tells the viewer. Its scripts can send anything, so the viewer checks it. */
export interface PageReport {
  readonly href: string;
  readonly title: string;
}
