// Replay tools look a POST up under its URL with the method and the body added as parameters, in the manner of pywb.

const MAX_QUERY = 4096;

export interface SentBody {
  readonly contentType: string;
  readonly body: string | Buffer;
}

/** Each plain value under its own key, at any depth. A key's second use is `key.2_`. */
function jsonAsQuery(json: unknown): string {
  const query = new URLSearchParams();
  const uses = new Map<string, number>();
  function add(value: unknown, key: string): void {
    if (Array.isArray(value)) for (const item of value) add(item, key);
    else if (typeof value === 'object' && value !== null)
      for (const [name, item] of Object.entries(value)) add(item, name);
    else {
      const use = (uses.get(key) ?? 0) + 1;
      uses.set(key, use);
      query.append(use === 1 ? key : `${key}.${use}_`, String(value));
    }
  }
  add(json, '');
  return query.toString();
}

function bodyAsQuery({ contentType, body }: SentBody): string {
  const mediaType = contentType.split(';', 1)[0]?.trim().toLowerCase();
  if (mediaType === 'application/x-www-form-urlencoded') return body.toString().replace(/\s/g, encodeURIComponent);
  const asBytes = `__wb_post_data=${Buffer.from(body).toString('base64')}`;
  if (mediaType !== 'application/json' && mediaType !== 'text/plain') return asBytes;
  try {
    return jsonAsQuery(JSON.parse(body.toString()));
  } catch {
    return asBytes;
  }
}

export const postQuery = (sent: SentBody): string => bodyAsQuery(sent).slice(0, MAX_QUERY);
