import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { type ServedImage, servedImageSchema } from '@plinth/api-director';
import { sizeLimit } from '@plinth/download';
import { messageOf } from '@plinth/runtime';
import type { Logger } from 'pino';
import { Parse } from 'typebox/schema';
import type { Dispatcher } from 'undici';
import writeFileAtomic from 'write-file-atomic';
import { XzReadableStream } from 'xz-decompress';
import { MAX_IMAGE_GIB, type Packing, type Source } from '../source';
import { download } from './download';

export const IMAGE_FILE = 'image';

/** By the decoder's error code. */
const XZ_FAULTS = new Map([
  ['5', 'it is not an xz file'],
  ['6', 'it has a filter or a SHA-256 check, which are not supported; pack it with plain xz or with gzip'],
  ['7', 'it is damaged'],
  ['8', 'it ends too early'],
]);

const causeOf = (error: unknown) =>
  XZ_FAULTS.get(/error code (\d+)$/.exec(messageOf(error))?.[1] ?? '') ?? messageOf(error);

/** A folder with one image. A file gets its name only when it is whole, so a run goes on where the last one ended. */
export class Store {
  constructor(readonly folder: string) {}

  async fill(source: Source, address: string, dispatcher: Dispatcher, log: Logger): Promise<ServedImage> {
    const image = this.path(IMAGE_FILE);
    const downloaded = source.packing ? this.path('packed') : image;
    if (!existsSync(image) && !existsSync(downloaded)) {
      const partial = this.path('download');
      await download(source, partial, dispatcher, log);
      if ((await stat(partial)).size === 0) throw new Error('it is empty');
      await rename(partial, downloaded);
    }
    if (source.packing && !existsSync(image)) await this.unpack(downloaded, source.packing);

    const [sha256, md5] = [createHash('sha256'), createHash('md5')];
    await pipeline(createReadStream(image), async (chunks: AsyncIterable<Buffer>) => {
      for await (const chunk of chunks) for (const hash of [sha256, md5]) hash.update(chunk);
    });
    const served = { address, name: source.name, sha256: sha256.digest('hex') };
    await writeFileAtomic(`${image}.sha256sum`, `${served.sha256}  ${served.name}\n`);
    await writeFileAtomic(`${image}.md5sum`, `${md5.digest('hex')}  ${served.name}\n`);
    await writeFileAtomic(this.path('served.json'), JSON.stringify(served));
    return served;
  }

  async served(): Promise<ServedImage> {
    return Parse(servedImageSchema, JSON.parse(await readFile(this.path('served.json'), 'utf8')));
  }

  private path(name: string): string {
    return `${this.folder}/${name}`;
  }

  /** The archive goes even if it is damaged, so that the next run downloads it again. */
  private async unpack(archive: string, packing: Packing): Promise<void> {
    const partial = this.path('unpacked');
    await rm(partial, { force: true });
    const { meter } = await sizeLimit(this.folder, MAX_IMAGE_GIB);
    const save = (chunks: AsyncIterable<Uint8Array>) => writeFile(partial, meter(chunks), { flush: true });
    const input = createReadStream(archive);
    try {
      if (packing === 'gz') await pipeline(input, createGunzip(), save);
      else await save(new XzReadableStream(Readable.toWeb(input)));
      await rename(partial, this.path(IMAGE_FILE));
    } catch (error) {
      throw new Error(`it cannot be unpacked as ${packing}: ${causeOf(error)}`, { cause: error });
    } finally {
      await Promise.all([archive, partial].map((file) => rm(file, { force: true })));
    }
  }
}
