// What a download's URL and its server's answer mean.

export const MAX_IMAGE_GIB = 100;

export type Packing = 'gz' | 'xz';

export interface Source {
  /** Without a login. */
  readonly url: string;
  readonly authorization: string | undefined;
  /** The name under which the unpacked image is served. */
  readonly name: string;
  readonly packing: Packing | undefined;
}

/** The escapes of a URL stand for bytes, which need not be UTF-8. */
const bytesOf = (escaped: string) =>
  Buffer.from(
    escaped.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
    'latin1',
  );

export function sourceOf(text: string): Source {
  const url = new URL(text);
  const login = url.username && bytesOf(`${url.username}:${url.password}`).toString('base64');
  url.username = url.password = '';
  const file = url.pathname.split('/').at(-1) ?? '';
  const packing = (['gz', 'xz'] as const).find((suffix) => file.toLowerCase().endsWith(`.${suffix}`));
  const name = (packing ? file.slice(0, -3) : file)
    .slice(-100)
    .replace(/%[\da-f]{2}|[^\w.-]/gi, '_')
    .replace(/^\W+/, '');
  return {
    url: url.href,
    authorization: login ? `Basic ${login}` : undefined,
    name: name || 'image',
    packing,
  };
}

export type Headers = Readonly<Record<string, string | string[] | undefined>>;

/** The value by which the server can tell whether the file is still the same. `If-Range` takes no weak ETag. */
export const versionIn = ({ etag, 'last-modified': modified }: Headers): string =>
  String((etag && !String(etag).startsWith('W/') ? etag : modified) ?? '');

export interface Progress {
  readonly bytes: number;
  /** Empty if the server gave none. The download then cannot be resumed. */
  readonly version: string;
}

export const resumeHeaders = ({ bytes, version }: Progress): Record<string, string> =>
  bytes > 0 && version ? { range: `bytes=${bytes}-`, 'if-range': version } : {};

export interface Transfer {
  /** Where in the file the body belongs. */
  readonly start: number;
  /** The size of the whole file, if the server says it. */
  readonly size: number | undefined;
}

/** Undefined if the body does not go on from `progress`, so that the download has to start again. */
export function transferOf(status: number, headers: Headers, progress: Progress): Transfer | undefined {
  const isResumed = 'range' in resumeHeaders(progress);
  if (isResumed && status === 416) return undefined;
  if (isResumed && status === 206) {
    const [, start, size] = /^bytes (\d+)-\d+\/(\d+)$/.exec(String(headers['content-range'])) ?? [];
    // Some servers honour `Range` and ignore `If-Range`.
    const isSame = versionIn(headers) === '' || versionIn(headers) === progress.version;
    return isSame && Number(start) === progress.bytes
      ? { start: progress.bytes, size: Number(size) }
      : undefined;
  }
  if (status !== 200) throw new Error(`the server answered ${status}`);
  if (/^text\/html\b/i.test(String(headers['content-type'])))
    throw new Error('the server answered with a web page, as it would for a login');
  const length = headers['content-length'];
  return { start: 0, size: length === undefined ? undefined : Number(length) };
}
