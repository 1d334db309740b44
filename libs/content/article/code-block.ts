/** A fenced block of Markdown. Its fence is longer than any run of backticks in the code, which so cannot end it. */
export function codeBlock(code: string, language: string): string {
  let longestRun = 2;
  for (const [run] of code.matchAll(/`+/g)) longestRun = Math.max(longestRun, run.length);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}
