import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

const KEY = 'weft-theme';
const THEMES = ['system', 'light', 'dark'];

export function ThemeButton(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem(KEY) ?? 'system');
  useLayoutEffect(() => {
    localStorage.setItem(KEY, theme);
    document.documentElement.dataset.theme = theme;
    dispatchEvent(new Event(KEY));
  }, [theme]);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length] ?? 'system';
  return (
    <button type="button" class="quiet" aria-label={`Theme: ${theme}`} onClick={() => setTheme(next)}>
      <svg viewBox="0 0 16 16" width="14" height="14" aria-hidden="true">
        <circle cx="8" cy="8" r="7" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1a7 7 0 0 1 0 14z" fill="currentColor" />
      </svg>
      {theme}
    </button>
  );
}

/** For what is drawn on a canvas, which no style sheet reaches. Returns how to stop listening. */
export function onThemeChange(listener: () => void): () => void {
  const done = new AbortController();
  addEventListener(KEY, listener, done);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', listener, done);
  return () => done.abort();
}
