// The shapes in which Redis gives its data.

/** A hash's fields, or a sorted set's members, each followed by its value or score. */
export const pairsOf = (flat: readonly string[]): [name: string, value: string][] =>
  flat.flatMap((name, at): [string, string][] => (at % 2 === 0 ? [[name, flat[at + 1] ?? '']] : []));

/** The slots that have a turn, by the fields of a host's hash. Only a lease's token has a dot. */
export const slotsInTurn = (fields: Readonly<Record<string, string>>): string[] =>
  Object.entries(fields).flatMap(([field, value]) =>
    field.startsWith('slot:') && value.includes('.') ? field.slice('slot:'.length) : [],
  );
