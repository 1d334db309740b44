// Replay tools look a POST up under its URL with the body added as parameters. Each spells those in its own way.
import { unescape as percentDecode } from 'node:querystring';

const MAX_QUERY = 4096;
const PYTHON_WORDS = new Map<unknown, string>([
  [true, 'True'],
  [false, 'False'],
  [null, 'None'],
]);

export interface SentBody {
  readonly contentType: string;
  readonly body: string | Buffer;
}

interface Dialect {
  form(body: string): string;
  /** Undefined for a value of JSON that is left out. */
  jsonValue(key: string, value: unknown): string | undefined;
}

const pywb: Dialect = {
  form: (body) => percentDecode(body.replaceAll('+', ' ')),
  jsonValue: (key, value) => (key === '' ? undefined : (PYTHON_WORDS.get(value) ?? String(value))),
};

const replayWeb: Dialect = {
  form: (body) => body.replace(/\s/g, encodeURIComponent),
  jsonValue: (_, value) => String(value) || undefined,
};

/** Each plain value under its own key, at any depth. A key's second use is `key.2_`. */
function jsonAsQuery(json: unknown, dialect: Dialect): string {
  const query = new URLSearchParams();
  const uses = new Map<string, number>();
  function addPlain(text: string | undefined, key: string): void {
    if (text === undefined) return;
    const use = (uses.get(key) ?? 0) + 1;
    uses.set(key, use);
    query.append(use === 1 ? key : `${key}.${use}_`, text);
  }
  function add(value: unknown, key: string): void {
    if (Array.isArray(value)) for (const item of value) add(item, key);
    else if (typeof value === 'object' && value !== null)
      for (const [name, item] of Object.entries(value)) add(item, name);
    else addPlain(dialect.jsonValue(key, value), key);
  }
  add(json, '');
  return query.toString();
}

async function partsAsQuery({ contentType, body }: SentBody): Promise<string> {
  const query = new URLSearchParams();
  for (const [name, part] of await new Response(body, { headers: { 'content-type': contentType } }).formData()) {
    query.append(name, typeof part === 'string' ? part : await part.text());
  }
  return query.toString();
}

async function bodyAsQuery(sent: SentBody, dialect: Dialect): Promise<string> {
  const mediaType = sent.contentType.split(';', 1)[0]?.trim().toLowerCase();
  if (sent.body.length === 0) return '';
  if (mediaType === 'application/x-www-form-urlencoded') return dialect.form(sent.body.toString());
  const asBytes = `__wb_post_data=${Buffer.from(sent.body).toString('base64')}`;
  if (mediaType === 'multipart/form-data') return partsAsQuery(sent).catch(() => asBytes);
  if (mediaType !== 'application/json' && mediaType !== 'text/plain') return asBytes;
  try {
    return jsonAsQuery(JSON.parse(sent.body.toString()), dialect);
  } catch {
    return mediaType === 'text/plain' ? asBytes : '';
  }
}

/** pywb reads an index line's key, and ReplayWeb.page its `requestBody`. */
export async function postQueries(sent: SentBody): Promise<{ forKey: string; requestBody: string }> {
  return {
    forKey: (await bodyAsQuery(sent, pywb)).slice(0, MAX_QUERY),
    requestBody: (await bodyAsQuery(sent, replayWeb)).slice(0, MAX_QUERY),
  };
}
