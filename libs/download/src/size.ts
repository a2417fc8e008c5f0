import { statfs } from 'node:fs/promises';

const GIB = 2 ** 30;

export interface SizeLimit {
  /** Throws if a file may not have this size. */
  readonly check: (bytes: number) => void;
  /** Passes on the rest of a file, and throws once the file is too large. */
  readonly meter: (chunks: AsyncIterable<Uint8Array>) => AsyncGenerator<Uint8Array>;
}

/** For a file in `folder` that has `written` bytes so far. It must leave a gibibyte of the disk free. */
export async function sizeLimit(folder: string, maxGiB: number, written = 0): Promise<SizeLimit> {
  const { bavail, bsize } = await statfs(folder);
  const room = Math.max(bavail * bsize + written - GIB, 0);
  const check = (bytes: number) => {
    if (bytes > maxGiB * GIB) throw new Error(`it is larger than ${maxGiB} GiB`);
    if (bytes > room) throw new Error(`the node has room for only ${Math.floor(room / 2 ** 20)} MiB`);
  };
  return {
    check,
    async *meter(chunks) {
      let size = written;
      for await (const chunk of chunks) {
        check((size += chunk.length));
        yield chunk;
      }
    },
  };
}
