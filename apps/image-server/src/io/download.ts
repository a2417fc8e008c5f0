import { existsSync } from 'node:fs';
import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sizeLimit } from '@plinth/download';
import type { Logger } from 'pino';
import { type Dispatcher, request } from 'undici';
import { MAX_IMAGE_GIB, type Progress, resumeHeaders, type Source, transferOf, versionIn } from '../source';

const versionFileOf = (file: string) => `${file}.version`;

async function progressOf(file: string): Promise<Progress> {
  if (!existsSync(file)) return { bytes: 0, version: '' };
  return { bytes: (await stat(file)).size, version: await readFile(versionFileOf(file), 'utf8') };
}

/** Makes one request, and says whether the file is whole. */
async function fetchRest({ url, authorization }: Source, file: string, dispatcher: Dispatcher) {
  const progress = await progressOf(file);
  const { statusCode, headers, body } = await request(url, {
    dispatcher,
    headers: { authorization, ...resumeHeaders(progress) },
  });
  // Destroying a body that was not read raises an error that says nothing new.
  body.on('error', () => undefined);
  try {
    const transfer = transferOf(statusCode, headers, progress);
    if (!transfer?.start) await rm(file, { force: true });
    if (!transfer) return false;
    const { start, size } = transfer;
    if (start === 0) await writeFile(versionFileOf(file), versionIn(headers), { flush: true });
    const limit = await sizeLimit(dirname(file), MAX_IMAGE_GIB, start);
    limit.check(size ?? 0);
    // Unlike a pipeline, this has no write under way when it fails, so the file's size is where to go on.
    await writeFile(file, limit.meter(body), { flag: 'a', flush: true });
    const { bytes } = await progressOf(file);
    if (size === undefined || bytes === size) return true;
    if (bytes === start) throw new Error(`the server stops after ${bytes} of ${size} bytes`);
    return false;
  } finally {
    body.destroy();
  }
}

/** Goes on from what `file` has, for as long as each request gets further than those before it. */
export async function download(source: Source, file: string, dispatcher: Dispatcher, log: Logger) {
  let furthest = (await progressOf(file)).bytes;
  let hasStartedAgain = false;
  for (;;) {
    const result = await fetchRest(source, file, dispatcher).then(
      (isWhole) => ({ isWhole, error: undefined }),
      (error: unknown) => ({ isWhole: false, error }),
    );
    if (result.isWhole) return;
    const { bytes } = await progressOf(file);
    if (bytes === 0 && !result.error && !hasStartedAgain) hasStartedAgain = true;
    else if (bytes <= furthest)
      throw result.error instanceof Error
        ? result.error
        : new Error('the server does not resume the download');
    furthest = hasStartedAgain && bytes === 0 ? 0 : bytes;
    log.info({ bytes, error: result.error }, 'going on with the download');
  }
}
