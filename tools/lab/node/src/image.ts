import { createHash } from 'node:crypto';
import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { create } from 'tar';

export const SYSTEM_PATH = '/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export interface Image {
  readonly name: string;
  readonly command: readonly string[];
  /** Tar files, lowest first. */
  readonly layers?: readonly string[];
  readonly path?: string;
}

/** Makes an archive, as `ctr images import` reads it, of images whose layers are in `folder`. */
export async function writeImages(folder: string, images: readonly Image[], output: string): Promise<void> {
  const digests = new Map<string, string>();
  const manifest = [];
  for (const [index, { name, command, layers = ['layer.tar'], path = SYSTEM_PATH }] of images.entries()) {
    for (const layer of layers.filter((file) => !digests.has(file))) {
      const hash = createHash('sha256');
      await pipeline(createReadStream(join(folder, layer)), hash);
      digests.set(layer, `sha256:${hash.digest('hex')}`);
    }
    const config = {
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      os: 'linux',
      config: { Cmd: command, Env: [`PATH=${path}`] },
      rootfs: { type: 'layers', diff_ids: layers.map((layer) => digests.get(layer)) },
      // buildah builds on an image only if its history accounts for each layer.
      history: layers.map((layer) => ({ created_by: layer })),
    };
    writeFileSync(join(folder, `config-${index}.json`), JSON.stringify(config));
    manifest.push({ Config: `config-${index}.json`, RepoTags: [name], Layers: layers });
  }
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  const files = [...digests.keys(), ...manifest.map(({ Config }) => Config), 'manifest.json'];
  await create({ file: output, cwd: folder }, files);
}
