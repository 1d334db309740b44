import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAs, readJson } from '../../../libs/extensions/rules/types/index.ts';

const read = (type, given, locale = undefined) => {
  const reading = readAs(type, given, locale);
  return 'value' in reading ? reading.value : reading.reason;
};

// biome-ignore format: a table
test.each([
  ['$2,021.99', 2021.99], ['1.299,00 €', 1299], ['1\u202f299,50\u00a0€', 1299.5], ["CHF 1'299.–", 1299], ['19,-', 19],
  ['₹1,23,456.50', 123456.5], ['Rs.500', 500], ['$.99', 0.99], ['£51.77', 51.77], ['9,5 kg', 9.5], ['1,234,567', 1234567],
  ['0.125', 0.125], ['1234.567', 1234.567], ['１２８０円', 1280], ['١٢٫٥', 12.5], ['1e3', 1000], ['(12)', 12], ['85 m²', 85],
  ['-$5.00', -5], ['$-5', -5], ['−3,5 %', -3.5], ['Save: -20%', -20], ['Price - $5', 5], ['SKU-12', 12], ['250ml', 250],
  ['1.299', 'ambiguous'], ['$1,299', 'ambiguous'], ['$10 – $20', 'ambiguous'], ['($5.00)', 'ambiguous'], ['5.00-', 'ambiguous'],
  ['19 99', 'unreadable'], ['1.2k', 'unreadable'], ['3 million', 'unreadable'], ['1.2万', 'unreadable'], ['1½', 'unreadable'],
  ['1.2.3', 'unreadable'], ['Call us', 'unreadable'], ['12345678901234567890', 'unreadable'], ['1e999', 'unreadable'],
])('the number %s is %s', (given, wanted) => {
  expect(read('number', given)).toBe(wanted);
});

test('a locale settles only what the text leaves open, and a count has no decimals', () => {
  expect(['1.299', '1,299', '19.99'].map((each) => read('number', each, 'de'))).toEqual([1299, 1.299, 19.99]);
  expect(['1.299', '1,299'].map((each) => read('number', each, 'en-US'))).toEqual([1.299, 1299]);
  expect(['1,000 reviews', '4.5', '7.00', 3].map((each) => read('integer', each))).toEqual([1000, 'unreadable', 7, 3]);
});

test('every price that Intl writes is read back, and is never misread without its locale', () => {
  const locales = fc.constantFrom(
    'en-US',
    'de-DE',
    'fr-FR',
    'de-CH',
    'en-IN',
    'pt-BR',
    'sv-SE',
    'nl-NL',
    'ja-JP',
    'ar-EG',
    'pl',
  );
  const currencies = fc.constantFrom('USD', 'EUR', 'JPY', 'CHF');
  const property = fc.property(locales, currencies, fc.integer({ min: -1e9, max: 1e9 }), (locale, currency, cents) => {
    const price = currency === 'JPY' ? cents : cents / 100;
    const written = price.toLocaleString(locale, { style: 'currency', currency });
    expect(read('number', written, locale), written).toBe(price);
    expect([price, 'ambiguous'], written).toContain(read('number', written));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

// biome-ignore format: a table
test.each([
  ['2024-03-05', '2024-03-05'], ['20240305', '2024-03-05'], ['2024年3月5日', '2024-03-05'], ['25/12/2024', '2024-12-25'],
  ['12/25/2024', '2024-12-25'], ['03.03.2024', '2024-03-03'], ['Posted on March 5th, 2024', '2024-03-05'],
  ['5 Sept. 2024', '2024-09-05'], ['05-MAR-2024', '2024-03-05'], ['2024-03-05T23:30:00-02:00', '2024-03-06T01:30:00Z'],
  ['2024-03-05T10:00:00.250Z', '2024-03-05T10:00:00.250Z'], ['Tue, 05 Mar 2024 10:00:00 +0100', '2024-03-05T09:00:00Z'],
  ['Mar 5, 2024 12:05 am', '2024-03-05T00:05:00'], ['2024-03-31 02:30', '2024-03-31T02:30:00'],
  ['2024-03-05 10:00 GMT+2', '2024-03-05T08:00:00Z'], [1709632800, '2024-03-05T10:00:00Z'],
  ['01/02/2024', 'ambiguous'], ['25/12/24', 'ambiguous'], ['3–5 March 2024', 'ambiguous'], ['2024-03-05 10:00-12:00', 'ambiguous'],
  ['31/02/2024', 'unreadable'], ['March 2024', 'unreadable'], ['2 days ago', 'unreadable'], ['5. März 2024', 'unreadable'],
  ['2024-03-05 25:00', 'unreadable'],
])('the date %s is %s', (given, wanted) => {
  expect(read('date', given)).toBe(wanted);
});

test.each(['en-US', 'en-GB', 'de', 'fr', 'es', 'pt-BR', 'ru', 'pl', 'nl', 'sv', 'ja', 'ko', 'zh', 'tr', 'it'])(
  'dates are read as Intl writes them in %s',
  (locale) => {
    for (const dateStyle of ['short', 'medium', 'long', 'full'] as const) {
      for (const day of ['2024-02-01', '2023-09-03', '2031-12-25']) {
        const written = new Date(day).toLocaleDateString(locale, { dateStyle, timeZone: 'UTC' });
        expect(read('date', written, locale), written).toBe(day);
      }
    }
  },
);

test('booleans are a closed list of words', () => {
  const given = ['Yes', 'https://schema.org/InStock', 'Out of stock', 0, true, 'Not available', {}];
  expect(given.map((each) => read('boolean', each))).toEqual([
    true,
    true,
    false,
    false,
    true,
    'unreadable',
    'unreadable',
  ]);
});

test('JSON keeps the digits of a 64-bit id', () => {
  expect(readJson('{"id":1234567890123456789,"s":"\\"1234567890123456789","f":0.12345678901234567}')).toEqual({
    value: { id: '1234567890123456789', s: '"1234567890123456789', f: 0.12345678901234566 },
  });
  expect(readJson('{"id":')).toEqual({ reason: 'unreadable' });
});
