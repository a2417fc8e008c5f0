import { lookup } from 'node:dns';
import { createWriteStream } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { isIP, type LookupFunction } from 'node:net';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Agent, buildConnector, interceptors, request } from 'undici';
import { addressFault, MAX_MEDIA_GIB } from '../plan/media';
import type { MediaRequest } from '../redfish/requests';

const GIB = 2 ** 30;
const SILENCE_MS = 30_000;

/** Checks the addresses that are then dialled, so that a name cannot change its meaning in between. */
const checkedLookup: LookupFunction = (name, options, callback) =>
  lookup(name, { ...options, all: true }, (error, addresses) => {
    const [fault] = error ? [] : addresses.flatMap(({ address }) => addressFault(address) ?? []);
    callback(error ?? (fault ? new Error(fault) : null), addresses);
  });

/** Each redirect passes through here too. */
function checkedConnector(rejectUnauthorized: boolean): buildConnector.connector {
  const connect = buildConnector({ lookup: checkedLookup, autoSelectFamily: true, rejectUnauthorized });
  return (options, callback) => {
    const fault = isIP(options.hostname) ? addressFault(options.hostname) : undefined;
    if (fault) callback(new Error(fault), null);
    else connect(options, callback);
  };
}

/** Throws with the cause. It leaves a gibibyte free for the VMs' disks. */
export async function download(
  { url, authorization }: MediaRequest,
  file: string,
  { verify, signal }: { verify: boolean; signal: AbortSignal },
): Promise<void> {
  const { bavail, bsize } = await statfs(dirname(file));
  const room = Math.max(bavail * bsize - GIB, 0);
  const checkSize = (bytes: number) => {
    if (bytes > MAX_MEDIA_GIB * GIB) throw new Error(`it is larger than ${MAX_MEDIA_GIB} GiB`);
    if (bytes > room) throw new Error(`the node has room for only ${Math.floor(room / 2 ** 20)} MiB`);
  };
  const agent = new Agent({
    connect: checkedConnector(verify),
    headersTimeout: SILENCE_MS,
    bodyTimeout: SILENCE_MS,
  });
  try {
    const dispatcher = agent.compose(interceptors.redirect({ maxRedirections: 5 }));
    const { statusCode, headers, body } = await request(url, {
      dispatcher,
      headers: { authorization },
      signal,
    });
    await pipeline(
      body,
      async function* (chunks: AsyncIterable<Buffer>) {
        if (statusCode !== 200) throw new Error(`the server answered ${statusCode}`);
        checkSize(Number(headers['content-length'] ?? 0));
        let size = 0;
        for await (const chunk of chunks) {
          checkSize((size += chunk.length));
          yield chunk;
        }
      },
      createWriteStream(file, { mode: 0o600, flush: true }),
    );
  } finally {
    await agent.destroy();
  }
}
