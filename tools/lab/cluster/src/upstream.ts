import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { KindNames } from '@plinth/api-kubernetes';

/** The folder with the originals' CRDs and samples and third parties' CRDs, if PLINTH_UPSTREAM names one. */
export function upstreamFolder(): string | undefined {
  const folder = process.env.PLINTH_UPSTREAM;
  if (folder && !existsSync(folder)) throw new Error(`PLINTH_UPSTREAM names ${folder}, which does not exist`);
  return folder ? resolve(folder) : undefined;
}

/** The file of a kind's real CRD, in its latest generation. Undefined without PLINTH_UPSTREAM. */
export function upstreamCrd({ group, plural }: KindNames): string | undefined {
  const folder = upstreamFolder();
  if (!folder) return undefined;
  const name = `${group}_${plural}.yaml`;
  const file = readdirSync(folder, { recursive: true, encoding: 'utf8' }).find(
    (path) => basename(path) === name && !path.includes('baseline'),
  );
  if (!file) throw new Error(`PLINTH_UPSTREAM (${folder}) has no ${name}`);
  return join(folder, file);
}
