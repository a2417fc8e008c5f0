import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buildOnDebian } from './buildah';
import { HOST_AUTHORITIES } from './debian-root';
import type { Make } from './installer';
import { nodeCache, type Release } from './layout';

const CONTAINERFILE = 'deploy/images/Containerfile';

const prefixOf = ({ name }: Release) => `openstack-${name}-`;

/** Where the image of today's sources is, or will be. */
export function releaseArchiveOf(release: Release): string {
  const hash = createHash('sha256');
  for (const file of [CONTAINERFILE, join(release.context, release.name, 'requirements.txt')])
    hash.update(readFileSync(file));
  return join(nodeCache().root, `${prefixOf(release)}${hash.digest('hex').slice(0, 12)}.tar`);
}

/** Builds the shipped Containerfile. pip trusts what the host trusts, as it may be behind a proxy. */
export const releaseImage =
  (release: Release): Make =>
  (output, _folder, run) =>
    buildOnDebian(
      {
        image: release.image,
        archivePrefix: prefixOf(release),
        args: [
          `--build-arg=RELEASE=${release.name}`,
          `--volume=${HOST_AUTHORITIES}:/run/host-ca.crt:ro`,
          '--build-arg=PIP_CERT=/run/host-ca.crt',
          `--file=${resolve(CONTAINERFILE)}`,
          resolve(release.context),
        ],
      },
      output,
      run,
    );
