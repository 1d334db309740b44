/** Which URLs are due for a revisit. The coordinator asks, and hands them to the frontier. */
export { ScheduleDiskError } from '../file.ts';
export { Schedule, type ScheduleTerms } from './schedule.ts';
