// Checks sniffEncoding against the `encoding` folder of html5lib-tests.
// Usage: npm run build && node test/eval/encodings.mjs FOLDER
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sniffEncoding } from '../../dist/libs/content/index.js';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node test/eval/encodings.mjs FOLDER (the .dat files of html5lib-tests/encoding)');
  process.exit(2);
}

const counts = { cases: 0, agree: 0, detected: 0, wrong: 0 };
for (const file of readdirSync(folder).filter((name) => name.endsWith('.dat'))) {
  for (const [, data, label] of readFileSync(join(folder, file), 'latin1').matchAll(
    /#data\n(.*?)\n#encoding\n(\S+)/gs,
  )) {
    const expected = label.toLowerCase();
    const { charset, source } = sniffEncoding(Buffer.from(data, 'latin1'), 'text/html');
    // The corpus assumes no detection: it expects windows-1252 wherever nothing is declared.
    const mismatch = source === 'detected' && expected === 'windows-1252' ? 'detected' : 'wrong';
    const verdict = charset === expected ? 'agree' : mismatch;
    counts.cases++;
    counts[verdict]++;
    if (verdict !== 'agree')
      console.log(`${verdict}: ${charset} for ${expected} in ${JSON.stringify(data.slice(0, 120))}`);
  }
}
console.log(counts);
process.exitCode = counts.cases > 0 && counts.wrong === 0 ? 0 : 1;
