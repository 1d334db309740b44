import type { OptionTable } from '../option.ts';
import { choice, isSelector, listOf, textThat, yesOrNo } from '../values.ts';

/** What is fetched and checked besides linked pages, and how pages are read. */
export const CONTENT_OPTIONS = {
  sitemaps: {
    type: choice('auto', 'on', 'off', 'only'),
    value: 'MODE',
    default: 'auto',
    help: 'on, off, only (follow no links), or auto: on unless a depth or page limit was given.',
  },
  assets: { type: yesOrNo, default: false, help: 'Also fetch what pages need to display, from any host.' },
  render: {
    type: choice('off', 'auto', 'always'),
    value: 'MODE',
    default: 'off',
    help: "Run pages' scripts in a browser: off, auto (only for pages that need it) or always.",
  },
  waitFor: {
    type: textThat(isSelector, 'a CSS selector'),
    value: 'SELECTOR',
    help: 'A rendered page is not done until this CSS selector matches.',
  },
  screenshots: { type: yesOrNo, default: false, help: 'Render every page, and keep a picture of it.' },
  external: {
    type: choice('skip', 'check'),
    value: 'MODE',
    default: 'skip',
    help: 'Links that leave the scope: skip them, or check that each answers.',
  },
  failOn: {
    type: listOf(choice('broken-links', 'broken-anchors')),
    value: 'CONDITION',
    repeatable: true,
    help: 'With broken-links, print them at the end and exit with 3. broken-anchors also checks their fragments.',
  },
} as const satisfies OptionTable;
