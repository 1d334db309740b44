import { KeyTable } from '../../base/tables/index.ts';
import { EMAIL_PLACEHOLDER_PATH, fingerprint } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import { type Finding, findingOf } from './verdict.ts';

const LOOP: Finding = { status: null, reason: 'redirect-loop', verdict: 'broken' };

/** A crawl's bad URLs and redirects, by fingerprint. A good URL takes no room. */
export class LinkTargets {
  private readonly redirects = new KeyTable();
  /** Places in `findings`, of which there are only a few distinct ones. */
  private readonly bad = new KeyTable();
  private readonly findings: Finding[] = [];

  get areAllGood(): boolean {
    return this.bad.isEmpty && this.redirects.isEmpty;
  }

  note(line: LogLine): void {
    const finding = findingOf(line);
    if (finding) this.bad.set(BigInt(line.key), BigInt(this.placeOf(finding)));
    else if (line.location) this.redirects.set(BigInt(line.key), BigInt(fingerprint(line.location)));
  }

  /** A fingerprint, and those that its redirects lead to, each once. */
  hopsFrom(first: bigint): bigint[] {
    const hops = new Set<bigint>();
    for (let key: bigint | undefined = first; key !== undefined && !hops.has(key); key = this.redirects.get(key))
      hops.add(key);
    return [...hops];
  }

  /** What is wrong at the end of a URL's redirects, if anything. */
  findingFor(url: string): Finding | undefined {
    if (url.endsWith(EMAIL_PLACEHOLDER_PATH)) return undefined;
    const first = BigInt(fingerprint(url));
    const last = this.hopsFrom(first).at(-1) ?? first;
    // Redirects between URLs that were each queued separately can form a loop that no fetch reported.
    if (this.redirects.get(last) !== undefined) return LOOP;
    const place = this.bad.get(last);
    return place === undefined ? undefined : this.findings[Number(place)];
  }

  private placeOf(finding: Finding): number {
    const place = this.findings.findIndex(
      ({ status, reason, verdict }) =>
        status === finding.status && reason === finding.reason && verdict === finding.verdict,
    );
    if (place >= 0) return place;
    this.findings.push(finding);
    return this.findings.length - 1;
  }
}
