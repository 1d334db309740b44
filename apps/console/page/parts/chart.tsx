import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import type { ApiPoint } from '../../schemas.ts';
import { formatRate } from './labels.tsx';
import { onThemeChange } from './theme.tsx';

const HEIGHT = 150;
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export type Line = readonly [key: Exclude<keyof ApiPoint, 'at'>, label: string, colour: string];

/** A theme's colour as a canvas needs it. */
function colourOf(element: HTMLElement, name: string, alpha = 1): string {
  element.style.color = `var(--${name})`;
  const colour = getComputedStyle(element).color;
  element.style.color = '';
  return colour.replace(/^rgb\((.*)\)$/, `rgba($1, ${alpha})`);
}

function timeLabels(_: uPlot, ticks: number[], __: number, ___: number, step: number): string[] {
  const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23', ...(step < 60 && { second: '2-digit' }) };
  const parts = step >= 86_400 ? { month: 'short', day: 'numeric' } : clock;
  return ticks.map((tick) => new Date(tick * 1000).toLocaleString([], parts as Intl.DateTimeFormatOptions));
}

function optionsFor(element: HTMLElement, lines: readonly Line[]): uPlot.Options {
  const axis = { stroke: () => colourOf(element, 'muted'), font: '11px system-ui', ticks: { show: false }, gap: 4 };
  const grid = { stroke: () => colourOf(element, 'line'), width: 1 };
  const series = lines.map(
    ([, label, colour]): uPlot.Series => ({
      label,
      width: 1.75,
      stroke: () => colourOf(element, colour),
      fill: () => colourOf(element, colour, 0.12),
      points: { show: (plot) => plot.data[0].length === 1 },
      value: (plot, value, index, at) => {
        const shown = at === null ? plot.data[index]?.at(-1) : value;
        return typeof shown === 'number' ? formatRate(shown) : '–';
      },
    }),
  );
  return {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [8, 22, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: 'history' } },
    scales: {
      x: { range: (_, least, most) => [Math.min(least, most - 5), most] },
      y: { range: (_, __, most) => uPlot.rangeNum(0, Math.max(1, most), 0.1, true) },
    },
    axes: [
      { ...axis, size: 26, gap: 9, space: 75, grid: { show: false }, values: timeLabels },
      { ...axis, size: 38, space: 28, grid, values: (_, ticks) => ticks.map((tick) => compact.format(tick)) },
    ],
    series: [{ class: 'time' }, ...series],
  };
}

/** `lines` must not change. */
export function Chart({ points, lines }: { points: readonly ApiPoint[]; lines: readonly Line[] }): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const made = new uPlot(optionsFor(element, lines), [[], ...lines.map(() => [])], element);
    plot.current = made;
    const sizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    sizes.observe(element);
    const unhook = onThemeChange(() => made.redraw(false));
    return () => {
      unhook();
      sizes.disconnect();
      made.destroy();
    };
  }, [lines]);
  useEffect(() => {
    plot.current?.setData([
      points.map(({ at }) => at / 1000),
      ...lines.map(([key]) => points.map((point) => point[key])),
    ]);
  }, [points, lines]);
  return <div class="chart" ref={holder} />;
}
