import type { ComponentChildren, VNode } from 'preact';
import { linkWith, useAddress } from '../address.ts';
import { crawlPath, type Query } from '../api.ts';
import { useFollowed } from '../loading.ts';
import { Await } from './blocks.tsx';
import { formatCount } from './labels.tsx';

/** `main` takes the room that is left, `number` is set right, and `minor` goes in a narrow window. */
export type Column<Row> = readonly [head: string, cell: (row: Row, at: number) => ComponentChildren, kinds?: string];

interface Props<Row> {
  readonly rows: readonly Row[];
  readonly columns: readonly Column<Row>[];
  readonly keyOf: (row: Row, at: number) => string;
  readonly empty?: VNode;
}

export function Table<Row>({ rows, columns, keyOf, empty }: Props<Row>): VNode {
  if (rows.length === 0 && empty) return empty;
  return (
    <div class="scroller">
      <table>
        <thead>
          <tr>
            {columns.map(([head, , kinds]) => (
              <th key={head} scope="col" class={kinds}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={keyOf(row, at)}>
              {columns.map(([head, cell, kinds]) => (
                <td key={head} class={kinds}>
                  {cell(row, at)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagedProps<Row> {
  readonly name: string;
  readonly path: string;
  readonly query?: Query;
  readonly size?: number;
  readonly everyMs?: number | undefined;
  readonly empty: VNode;
  readonly children: (rows: Row[], offset: number) => ComponentChildren;
}

/** One page of a list, which follows the crawl. It asks for a row more, to know whether another page follows. */
export function Paged<Row>({ name, path, query, size = 50, everyMs, empty, children }: PagedProps<Row>): VNode {
  const offset = Number(useAddress().query.offset) || 0;
  const loaded = useFollowed<Row[]>(crawlPath(name, path, { ...query, limit: size + 1, offset }), { everyMs });
  const step = (text: string, to: number): VNode => (
    <a class="button" href={linkWith({ offset: Math.max(0, to) })} onClick={() => scrollTo(0, 0)}>
      {text}
    </a>
  );
  return (
    <Await loaded={loaded}>
      {(rows) => (
        <>
          {rows.length > 0 ? children(rows.slice(0, size), offset) : empty}
          {(offset > 0 || rows.length > size) && (
            <nav class="pager" aria-label="Pages of the list">
              <span>
                {rows.length > 0 &&
                  `${formatCount(offset + 1)} to ${formatCount(offset + Math.min(size, rows.length))}`}
              </span>
              {offset > 0 && step('Previous', offset - size)}
              {rows.length > size && step('Next', offset + size)}
            </nav>
          )}
        </>
      )}
    </Await>
  );
}
