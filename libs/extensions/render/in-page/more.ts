// Gets what a page shows only on scrolling, or behind a "load more" button.
import { noteChange, pause } from './activity.ts';
import { isOverlay } from './overlays.ts';
import { rootsOf } from './tree.ts';

/** Screens that one round scrolls through, before it jumps to the end. */
const MAX_STEPS = 15;
const MAX_FRAME_MS = 100;
const MAX_LABEL = 50;

const LISTED =
  'results|items|posts|articles|stories|products|comments|replies|reviews|news|entries|jobs|events|photos|videos';
const LOAD_MORE = new RegExp(
  `^(?:${[
    `load (?:more|older)(?: \\p{L}+)?|(?:show|see|view) (?:more|older)(?: (?:${LISTED}))?|(?:more|older) (?:${LISTED})`,
    '(?:mehr|weitere)(?: \\p{L}+)? (?:laden|anzeigen)|(?:voir|afficher|charger) plus|(?:cargar|ver|mostrar) más',
    '(?:carregar|ver|mostrar) mais|(?:carica|mostra) altr[io]|meer laden|toon meer|(?:показать|загрузить) ещ[её]',
    '(?:加载|查看|显示|載入)更多|もっと見る|さらに表示|더 ?보기',
  ].join('|')})$`,
  'iu',
);

const nativeRequestFrame = window.requestAnimationFrame.bind(window);
/** What has a listener for scrolling. */
const scrollers = new Set<EventTarget>();
/** What an IntersectionObserver waits to see. */
const awaited = new Set<Element>();

export function watchScrolling(): void {
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (this: EventTarget | undefined, ...args) {
    if (args[0] === 'scroll' || args[0] === 'scrollend') scrollers.add(this ?? window);
    addEventListener.apply(this ?? window, args);
  };
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    awaited.add(target);
    observe.call(this, target);
  };
}

/** A link goes elsewhere and a form's button sends the form, so neither is plain. */
function isLoadMore(element: HTMLElement): boolean {
  const { form, type, value } = element as HTMLButtonElement;
  const label = (element.localName === 'input' ? value : element.textContent)?.trim() ?? '';
  if (label.length > MAX_LABEL || !LOAD_MORE.test(label.replace(/\P{L}+/gu, ' ').trim())) return false;
  const leadsAway = !/^(?:#?$|javascript:)/.test(element.getAttribute('href') ?? '');
  if (leadsAway || (form && type !== 'button') || element.matches(':disabled')) return false;
  return element.checkVisibility() && !isOverlay(element);
}

const loadMoreIn = (roots: readonly ParentNode[]): HTMLElement | undefined =>
  roots
    .flatMap((root) => [...root.querySelectorAll<HTMLElement>('button, a, [role=button], input[type=button]')])
    .findLast(isLoadMore);

const heedsScrolling = (): boolean =>
  scrollers.size + awaited.size > 0 || Boolean(window.onscroll ?? document.onscroll);

export const mayHaveMore = (roots: readonly ParentNode[]): boolean => heedsScrolling() || Boolean(loadMoreIn(roots));

/** Scroll events and observers are served as a frame is drawn. */
async function nextFrame(): Promise<void> {
  await Promise.race([new Promise(nativeRequestFrame), pause(MAX_FRAME_MS)]);
  await pause(0);
}

const isAtEnd = ({ scrollTop, clientHeight, scrollHeight }: Element): boolean =>
  scrollTop + clientHeight >= scrollHeight - 1;

async function scrollThrough(box: Element): Promise<void> {
  for (let step = 1; step <= MAX_STEPS && !isAtEnd(box); step++) {
    const before = box.scrollTop;
    box.scrollBy({ top: step < MAX_STEPS ? box.clientHeight : box.scrollHeight, behavior: 'instant' });
    if (box.scrollTop === before) return;
    await nextFrame();
  }
}

/** The page, and the boxes in it whose scrolling something waits for. */
function scrollingBoxes(): Set<Element> {
  const boxes = new Set([document.scrollingElement ?? document.documentElement]);
  for (const target of scrollers) if (target instanceof Element) boxes.add(target);
  for (const target of awaited) {
    for (let box = target.parentElement; box && !boxes.has(box); box = box.parentElement) boxes.add(box);
  }
  return boxes;
}

export async function askForMore(): Promise<void> {
  if (heedsScrolling()) {
    await nextFrame();
    for (const box of scrollingBoxes()) await scrollThrough(box);
  }
  loadMoreIn(rootsOf(document))?.click();
  noteChange();
}
