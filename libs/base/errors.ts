/** An error that the user can mend. Its message is one line with the cause and the fix, shown with no stack trace. */
export class UserError extends Error {}

/** A wrong option or argument. */
export class UsageError extends UserError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system error, such as `ENOENT`. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
