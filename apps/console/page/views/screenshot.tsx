import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { type ApiError, crawlPath, request } from '../api.ts';
import type { LoadState } from '../loading.ts';
import { Await } from '../parts/blocks.tsx';

/** An image's own request could carry no token. */
export function Screenshot({ name, url }: { name: string; url: string }): VNode {
  const [loaded, setLoaded] = useState<LoadState<string>>({});
  useEffect(() => {
    const picture = request(crawlPath(name, 'page/screenshot', { url })).then(async (response) =>
      URL.createObjectURL(new Blob([await response.blob()], { type: 'image/png' })),
    );
    picture.then(
      (data) => setLoaded({ data }),
      (error: ApiError) => setLoaded({ error }),
    );
    return () => void picture.then(URL.revokeObjectURL, () => {});
  }, [name, url]);
  return (
    <Await loaded={loaded}>{(src) => <img class="screenshot" src={src} alt="The page as it was rendered" />}</Await>
  );
}
