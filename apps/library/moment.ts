/** A Date, a cursor, or text as the flags take it, such as `24h`. */
export type Moment = Date | number | string;

export const writtenMoment = (moment: Moment): string =>
  moment instanceof Date ? moment.toISOString() : String(moment);
