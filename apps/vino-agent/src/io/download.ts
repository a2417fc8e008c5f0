import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { downloadClient, sizeLimit } from '@plinth/download';
import { request } from 'undici';
import { MAX_MEDIA_GIB } from '../plan/media';
import type { MediaRequest } from '../redfish/requests';

/** Throws with the cause. */
export async function download(
  { url, authorization }: MediaRequest,
  file: string,
  { verify, signal }: { verify: boolean; signal: AbortSignal },
): Promise<void> {
  const limit = await sizeLimit(dirname(file), MAX_MEDIA_GIB);
  const dispatcher = downloadClient({ verify });
  try {
    const { statusCode, headers, body } = await request(url, {
      dispatcher,
      headers: { authorization },
      signal,
    });
    // Closing the client raises an error on a body that was not read.
    body.on('error', () => undefined);
    if (statusCode !== 200) throw new Error(`the server answered ${statusCode}`);
    limit.check(Number(headers['content-length'] ?? 0));
    await writeFile(file, limit.meter(body), { mode: 0o600, flush: true });
  } finally {
    await dispatcher.destroy();
  }
}
