import type { RenderStore } from '../../frontier/index.ts';

/** What the cluster shares for rendering. */
export type SharedRenderState = Pick<RenderStore, keyof RenderStore>;

/** For a page that is tried by itself: nothing is known of any host, and nothing is kept. */
export const unsharedRenderState: SharedRenderState = {
  verdict: async () => 'unknown',
  noteCheck: async () => {},
  keepResponse: async () => {},
  takeResponse: async () => undefined,
  claimRequest: async () => 0,
  holdHost: async () => {},
};
