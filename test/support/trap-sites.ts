// Traps, and honest sites that look like them. Each is a function from a path with its query to a page.
const range = (count) => Array.from({ length: count }, (_, at) => at + 1);
const pad = (number) => String(number).padStart(2, '0');
const queryOf = (target) => new URL(target, 'http://site.example').searchParams;
const anchors = (...hrefs) => hrefs.map((href) => `<a href="${href}">more</a>`).join('');
const leaf = (target) => `<title>About ${target}</title>`;

/** `addressOf` makes a page's address from its year, month and day. */
export const calendar =
  (addressOf, lang = 'en') =>
  (target) => {
    const thisYear = new Date().getUTCFullYear();
    if (target === '/') return anchors(addressOf(thisYear, 3));
    const [year, month, day] = target.match(/\d+/g)?.map(Number) ?? [];
    if (!month) return leaf(target);
    const dateStyle = day ? { dateStyle: 'full' as const } : { month: 'long' as const, year: 'numeric' as const };
    const heading = new Date(year, month - 1, day ?? 1).toLocaleDateString(lang, dateStyle);
    const head = `<html lang="${lang}"><title>${heading}</title>`;
    if (day) return `${head}<p>No events</p>`;
    const days = range(new Date(year, month, 0).getDate());
    const grid = days.map((each) => `<td><a href="${addressOf(year, month, each)}">${each}</a>`).join('');
    const [before, after] = [-1, 1].map((by) => new Date(year, month - 1 + by));
    const paging = [before, after].map((date) => addressOf(date.getFullYear(), date.getMonth() + 1));
    const event = year === thisYear - 6 && month === 2 ? anchors('/fair') : '';
    return `${head}<table>${grid}</table>${anchors(...paging)}${event}`;
  };

export const inPath = (...parts) => `/events/${parts.map(pad).join('/')}`;
export const inQuery = (year, month, day) => `/cal.php?year=${year}&month=${month}${day ? `&day=${day}` : ''}`;

const FACETS = {
  colour: ['red', 'blue', 'green'],
  size: ['s', 'm', 'l'],
  wood: ['oak', 'ash'],
  sort: ['up', 'down'],
  stock: ['yes', 'no'],
};

/** Each choice shows another subset of 30 items, and names the choices in the order of the clicks. */
export function facets(target) {
  if (!target.startsWith('/shop')) return target === '/' ? anchors('/shop') : leaf(target);
  const chosen = [...queryOf(target)];
  const fits = (item) => chosen.every(([name, value], at) => (item + at + value.length + name.length) % 3 > 0);
  const items = range(30).filter(fits);
  const left = Object.entries(FACETS).filter(([name]) => !queryOf(target).has(name));
  const links = left.flatMap(([name, all]) =>
    all.map((value) => `/shop?${new URLSearchParams([...chosen, [name, value]])}`),
  );
  const list = items.map((item) => `<li><a href="/item/${item}">Chair ${item}</a> costs ${item * 7}`).join('');
  return `<title>Shop</title><p>${items.length} results</p>${list}${anchors(...links)}`;
}

export function blog(target) {
  if (target === '/') return anchors(...range(100).map((post) => `/2020/01/the-post-${post}/`));
  if (target.startsWith('/cart')) return '<title>Your cart</title>';
  const path = target.split('?')[0];
  const post = Number(/post-(\d+)/.exec(path)[1]);
  const replies = range(8).map((reply) => `${path}?replytocom=${post * 10 + reply}`);
  const made = `<p>Made at ${new Date().toISOString().slice(11, 19)}</p>`;
  return `<title>Story ${post * 1000}</title>${anchors(...replies, `/cart?add=${post}`)}${made}`;
}

export const softNotFound = (target) =>
  target === '/' ? anchors('/gone/') : `<p>No page at ${target}</p>${anchors('news/', 'team/', 'help/', 'shop/', '/')}`;

export const wrappingQuery = (target) =>
  anchors('/terms', ...['in', 'up'].map((page) => `/${page}?next=${encodeURIComponent(target)}`));

export function thinCatalogue(target) {
  const { page, id } = Object.fromEntries(queryOf(target));
  if (id) return `<link rel="canonical" href="/"><title>Part</title><p>Bolt ${id}</p>`;
  if (!page) return anchors(...range(150).map((each) => `/?page=${each}`));
  return anchors(...range(4).map((each) => `/?id=${Number(page) * 4 + each}`));
}

/** Every list and every stub looks like the others, and only the third step says anything. */
export function stubs(target) {
  const { list, stub } = Object.fromEntries(queryOf(target));
  if (target === '/') return anchors(...range(200).map((each) => `/?list=${each}`));
  if (list) return anchors(`/?stub=${list}`);
  return stub ? anchors(`/?text=${stub}`) : leaf(target);
}

/** Posts in the latest year and in the earliest, with six empty years between. */
export function archiveWithGap(target) {
  if (target === '/') return anchors('/archive/2024/12');
  const [year, month] = target.match(/\d+/g).map(Number);
  if (target.startsWith('/post')) return `<p>The post ${target}</p>`;
  const earlier = month > 1 ? [year, month - 1] : [year - 1, 12];
  const post = year === 2024 || year === 2017 ? [`/post/${year}-${pad(month)}-01`] : [];
  return `<h1>${year}/${month}</h1>${anchors(...post, ...(earlier[0] < 2017 ? [] : [`/archive/${earlier.map(pad).join('/')}`]))}`;
}

export function dailyPictures(target) {
  const days = () => range(900).map((day) => new Date(Date.UTC(2020, 0, day)).toISOString().slice(0, 10));
  if (target === '/') return anchors(...days().map((day) => `/strip/${day}`));
  return `<title>${target.slice(7)}</title><img src="/i/${target.slice(7)}.png">`;
}

export const equalLeaves = (target) =>
  target === '/' ? anchors(...range(500).map((each) => `/leaf/${each}`)) : '<title>Leaf</title>';

/** The same tree of pages under five prefixes. */
export function mirrors(target) {
  if (target === '/') return anchors('en/', 'de/', 'fr/', 'da/', 'es/');
  const steps = target.split('/').slice(2, -1);
  return `<h1>Part ${steps.join('.')}</h1>${steps.length < 3 ? anchors('a/', 'b/', 'c/', 'd/') : ''}`;
}

/** Of 600 records, a long stretch was withdrawn. */
export function withdrawnRecords(target) {
  if (target === '/') return anchors(...range(600).map((each) => `/record?id=${each + 100}`));
  return Number(queryOf(target).get('id')) < 400 ? '<p>Withdrawn</p>' : leaf(target);
}

export function sparseRecords(target) {
  if (target === '/') return anchors(...range(900).map((each) => `/record?id=${each}`));
  return Number(queryOf(target).get('id')) % 30 > 0 ? '<p>Withdrawn</p>' : leaf(target);
}

/** No part names itself, and each says only what others have said. */
export function combinedParts(target) {
  if (target === '/') return anchors(...range(500).map((each) => `/part?id=${each + 99}`));
  const [length, width, grade] = queryOf(target).get('id');
  return `<title>Part</title><p>Length ${length}</p><p>Width ${width}</p><p>Grade ${grade}</p>`;
}

export function emptyPaging(target) {
  const page = Number(queryOf(target).get('page'));
  return target === '/last' ? leaf(target) : anchors(page < 90 ? `/?page=${page + 1}` : '/last');
}

/** Each hub has the same words, and hands its number on to the page that says something. */
export function hubs(target) {
  if (target === '/') return anchors(...range(300).map((each) => `/hub?id=${each}`));
  return target.startsWith('/hub') ? anchors(target.replace('hub', 'sheet')) : leaf(target);
}
