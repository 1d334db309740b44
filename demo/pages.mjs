const twill = {
  title: 'Twill',
  paragraphs: [
    `In a twill the weft passes over two or more warp threads, and each row starts one thread further along than the
    last. The steps line up as diagonal ribs. With fewer crossings than <a href="/weaves/plain">plain weave</a>, the
    threads pack closer, so the cloth is heavier and yet drapes better.`,
    `Denim is a twill of <a href="/fibres/cotton">cotton</a>, and most tweed a twill of <a href="/fibres/wool">wool</a>.
    Reversing the diagonal at intervals makes herringbone. There is <a href="/weaves/twill.txt">a draft to download</a>,
    and this page comes <a href="/weaves/twill?print=1">ready to print</a>.`,
  ],
};

export const pages = {
  '/': {
    title: 'A short guide to weaving',
    paragraphs: [
      `Cloth is two sets of threads. The warp is held taut on <a href="/loom">a loom</a>, and the weft is carried across
      it, row after row. The order in which they cross is <a href="/weaves/">the weave</a>, and what they are spun from
      is <a href="/fibres/">the fibre</a>.`,
      'Read this <a href="/zh/">in Chinese</a>. <a href="/workshop/orders">The workshop</a> is closed to crawlers.',
    ],
  },
  '/loom': {
    title: 'The loom',
    paragraphs: [
      `A loom keeps the warp under even tension between two beams. Each warp thread runs through a heddle, and the
      heddles hang on shafts. Lifting some shafts opens a gap, the shed, through which the shuttle takes the weft.`,
      'Two shafts are enough for <a href="/weaves/tabby">tabby</a>, while <a href="/weaves/satin">satin</a> needs five.',
    ],
  },
  '/weaves/': {
    title: 'Weaves',
    paragraphs: [
      `Nearly all cloth is a variation on <a href="plain">plain weave</a>, <a href="twill">twill</a> or
      <a href="satin">satin</a>. The page on <a href="damask">damask</a> was never written.`,
    ],
  },
  '/weaves/plain': {
    title: 'Plain weave',
    paragraphs: [
      `The weft goes over one warp thread and under the next, and the following row does the opposite. No weave has
      more crossings, so the cloth is firm, frays little and looks the same on both sides. Canvas and muslin are made
      this way, and so is most <a href="/fibres/linen">linen</a>.`,
    ],
  },
  '/weaves/twill': twill,
  '/weaves/twill?print=1': twill,
  '/weaves/satin': {
    title: 'Satin',
    paragraphs: [
      `In satin a thread floats over four or more others before it is tied down, and the ties are scattered so that they
      form no line, as they would in <a href="/weaves/twill">twill</a>. The long floats catch the light, and also snag.`,
    ],
  },
  '/fibres/': {
    title: 'Fibres',
    paragraphs: [
      '<a href="cotton">Cotton</a> and <a href="linen">linen</a> come from plants, <a href="wool">wool</a> from sheep.',
    ],
  },
  '/fibres/cotton': {
    title: 'Cotton',
    paragraphs: ['Cotton is the hair of a seed. It takes dye well, and is stronger wet than dry, so it bears washing.'],
  },
  '/fibres/linen': {
    title: 'Linen',
    paragraphs: [
      'Linen is spun from the stem of flax. It hardly stretches, so it needs a very even warp on <a href="/loom">the loom</a>.',
    ],
  },
  '/fibres/wool': {
    title: 'Wool',
    paragraphs: ['Wool is crimped, and the air that it traps keeps one warm. Its scales lock into felt in hot water.'],
  },
  '/glossary': {
    title: 'Glossary',
    paragraphs: [
      'An end is one thread of the warp, and a pick is one row of the weft. The selvedge is the edge where the weft turns.',
      'No page links here: only the sitemap names this one.',
    ],
  },
  '/zh/': {
    title: '织布入门',
    lang: 'zh',
    paragraphs: ['布由两组纱线交织而成。经线绷在<a href="/loom">织布机</a>上，纬线一行一行地从中穿过。'],
  },
};
