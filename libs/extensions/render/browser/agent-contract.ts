// What a tab and the script in its page (../in-page/) say to each other.

/** The page's global that holds the agent. */
export const AGENT_NAME = '__weftAgent';

export interface PageState {
  /** It has loaded, its DOM is at rest, and no short timer is pending. */
  readonly isQuiet: boolean;
  /** It shows next to no text, or its main part is empty. */
  readonly looksEmpty: boolean;
  readonly hasTimers: boolean;
  /** It listens for scrolling, or has a "load more" button. */
  readonly mayHaveMore: boolean;
  /** Grows with its text and links. */
  readonly size: number;
  /** Of the selector that is waited for. */
  readonly selector: 'matches' | 'absent' | 'invalid';
}

export interface Snapshot {
  readonly html: string;
  readonly isCut: boolean;
  /** What it tried to open in other windows. */
  readonly opened: readonly string[];
}

export interface Agent {
  /** Answers once the page is quiet, or after a moment if it is not. */
  observe(selector: string | undefined): Promise<PageState>;
  /** Scrolls on, and presses a "load more" button. */
  askForMore(): Promise<void>;
  /** Makes a router load what it would for each link that came into view. */
  announceLinks(): Promise<void>;
  snapshot(maxLength: number): Snapshot;
  /** Empties a page that is at rest, and ends its timers. False if it is not at rest. */
  leave(): boolean;
}
