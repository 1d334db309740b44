// Pages that arrive together go through the chains together: all take one step before any takes the next. A step's code
// then stays in the CPU's caches from page to page, which saves up to a tenth of a crawl's time.

/** Between two cohorts the sockets and timers are served, so this bounds how late a response is seen. */
export const MAX_COHORT = 32;

interface Cohort {
  readonly started: Promise<void>;
  size: number;
}

/** The latest cohort, until it starts. */
let open: Cohort | undefined;

function cohortAfter(earlier: Cohort | undefined): Cohort {
  const started = new Promise<void>((resolve) => {
    const start = (): void => {
      if (open === cohort) open = undefined;
      resolve();
    };
    if (earlier) void earlier.started.then(() => setImmediate(start));
    else setImmediate(start);
  });
  const cohort = { started, size: 0 };
  return cohort;
}

/** Resolves once the responses that have come by now are read, in one go with those of the other callers. */
export function joinCohort(maxSize = MAX_COHORT): Promise<void> {
  if (!open || open.size >= maxSize) open = cohortAfter(open);
  open.size++;
  return open.started;
}
