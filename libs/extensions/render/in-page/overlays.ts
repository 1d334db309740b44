// Consent overlays are hidden and never answered, since a crawler can agree to nothing.

const CANDIDATES = [
  'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], body > div, body > aside, body > section',
  ...['cookie', 'consent', 'gdpr'].map((word) => `[id*=${word} i], [class*=${word} i]`),
].join(', ');
const CONSENT_WORDS = /cookie|consent|gdpr|your privacy|einwillig|datenschutz/i;
const MAX_TEXT = 3000;
const MAX_LINKS = 10;

const hidden = new WeakSet<Element>();

export const isOverlay = (element: Element): boolean => hidden.has(element);

function asksForConsent(element: HTMLElement): boolean {
  const text = element.textContent ?? '';
  if (text.length > MAX_TEXT || !CONSENT_WORDS.test(text) || element.querySelector('main, article')) return false;
  if (element.querySelectorAll('a').length > MAX_LINKS || !element.querySelector('button, a, input')) return false;
  return element.localName === 'dialog' || getComputedStyle(element).position === 'fixed';
}

function unlockScrolling(element: HTMLElement): void {
  const { overflowY, position } = getComputedStyle(element);
  if (overflowY === 'hidden' || overflowY === 'clip') element.style.setProperty('overflow', 'visible', 'important');
  if (position === 'fixed') element.style.setProperty('position', 'static', 'important');
}

export function hideOverlays(): void {
  for (const element of document.querySelectorAll<HTMLElement>(CANDIDATES)) {
    if (hidden.has(element) || !asksForConsent(element)) continue;
    hidden.add(element);
    // A framework may fail when its elements are taken away, so the overlay stays in the page.
    element.style.setProperty('display', 'none', 'important');
    for (const locked of [document.documentElement, document.body]) unlockScrolling(locked);
  }
}
