import { type Reading, UNREADABLE } from './reading.ts';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const quotedIfTooLong = (token: string): string =>
  /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;

/** An integer that a double would round, such as a 64-bit id, becomes text. */
export function readJson(text: string): Reading {
  try {
    const value: unknown = JSON.parse(text);
    // Only valid JSON is searched, which the expression does in linear time.
    return /\d{16}/.test(text) ? { value: JSON.parse(text.replace(STRING_OR_NUMBER, quotedIfTooLong)) } : { value };
  } catch (error) {
    if (error instanceof SyntaxError) return UNREADABLE;
    throw error;
  }
}
