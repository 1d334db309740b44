/** Where in a crawl's folder its private Redis keeps its files. */
export const PRIVATE_DIRECTORY = 'redis';
