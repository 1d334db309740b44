type Items = readonly (readonly [name: string, value: string])[];

/** One origin's localStorage and sessionStorage, where some sites keep what others keep in a cookie. */
export interface WebStorage {
  readonly origin: string;
  readonly local: Items;
  readonly session: Items;
}
