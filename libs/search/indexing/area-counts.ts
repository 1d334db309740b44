import type { Sql } from '../tables/index.ts';
import type { UrlRow } from './addresses.ts';

type Areas = Pick<UrlRow, 'host' | 'section'>;

const ADD_LINKS = `
  INSERT INTO area_links SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?) WHERE true
  ON CONFLICT DO UPDATE SET links = links + excluded.links`;
const ADD_PAGES = 'UPDATE areas SET pages = pages + (value ->> 1) FROM json_each(?) WHERE areas.id = value ->> 0';

function addTo(counts: Map<number, number>, area: number, by: number): void {
  counts.set(area, (counts.get(area) ?? 0) + by);
}

/** What a transaction adds to the pages and links of hosts and sections. Its pages share few, so each is written once. */
export class AreaCounts {
  private readonly pages = new Map<number, number>();
  /** By source, and then by target. */
  private readonly links = new Map<number, Map<number, number>>();

  countPage({ host, section }: Areas, by: 1 | -1): void {
    addTo(this.pages, host, by);
    addTo(this.pages, section, by);
  }

  /** A link counts between two hosts, and within a host also between two sections. */
  countLinks(source: Areas, targets: Iterable<Areas>, by: 1 | -1): void {
    const fromHost = this.linksFrom(source.host);
    const fromSection = this.linksFrom(source.section);
    for (const { host, section } of targets) {
      addTo(fromHost, host, by);
      if (host === source.host) addTo(fromSection, section, by);
    }
  }

  write(sql: Sql): void {
    const links = [...this.links].flatMap(([source, counts]) => [...counts].map((count) => [source, ...count]));
    sql.run(ADD_LINKS, JSON.stringify(links));
    sql.run(ADD_PAGES, JSON.stringify([...this.pages]));
  }

  private linksFrom(source: number): Map<number, number> {
    const counts = this.links.get(source) ?? new Map<number, number>();
    this.links.set(source, counts);
    return counts;
  }
}
