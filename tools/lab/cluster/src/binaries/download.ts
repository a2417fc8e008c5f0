import { createHash } from 'node:crypto';
import { mkdir, open, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf } from '@plinth/runtime';
import { extract } from 'tar';
import { PROGRAMS, type Release } from './releases';

export interface Progress {
  readonly say: (message: string) => void;
  readonly signal?: AbortSignal;
}

/** Puts the programs of `release` into `bin`. Nothing is unpacked before the whole archive has matched its checksum. */
export async function download(release: Release, bin: string, progress: Progress): Promise<void> {
  const name = basename(new URL(release.url).pathname);
  const archive = join(bin, name);
  await mkdir(bin, { recursive: true });
  progress.say(`Downloading ${release.url}`);
  const checksum = await fetchTo(archive, release, progress).catch((error: unknown) => {
    const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
    throw new Error(`cannot download ${release.url}: ${messageOf(cause)}`, { cause: error });
  });
  if (checksum !== release.checksum)
    throw new Error(
      `${name} has the ${release.algorithm} checksum ${checksum}, not the pinned ${release.checksum}`,
    );
  await extract({
    file: archive,
    cwd: bin,
    preserveOwner: false,
    filter: (path, entry) =>
      'type' in entry && entry.type === 'File' && PROGRAMS.some((program) => program === basename(path)),
    onReadEntry: (entry) => (entry.path = basename(entry.path)),
  });
  await rm(archive);
}

async function fetchTo(
  path: string,
  { url, algorithm }: Release,
  { say, signal }: Progress,
): Promise<string> {
  const response = await fetch(url, { signal });
  if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
  const size = Number(response.headers.get('content-length'));
  const hash = createHash(algorithm);
  const file = await open(path, 'w');
  let received = 0;
  let quartersShown = 0;
  try {
    for await (const chunk of response.body) {
      if (!ArrayBuffer.isView(chunk)) continue;
      const bytes = new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength);
      hash.update(bytes);
      await file.appendFile(bytes);
      received += bytes.length;
      const quarters = size > 0 ? Math.floor((4 * received) / size) : 0;
      if (quarters > quartersShown) say(`  ${25 * quarters}% of ${Math.ceil(size / 2 ** 20)} MiB`);
      quartersShown = quarters;
    }
  } finally {
    await file.close();
  }
  return hash.digest('hex');
}
