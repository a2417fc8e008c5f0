import { isList, isRecord } from '@plinth/api-kubernetes';
import type { SetSpec } from '@plinth/api-vino';
import { refuse } from '../refusal';

export interface Drive {
  readonly name?: string;
  readonly type?: string;
  readonly path?: string;
  readonly options?: { readonly sizeGb?: number; readonly sparse?: boolean };
}

/** One drive in the first generation, and a list in the second. */
export type Drives = Drive | Drive[] | undefined;

const isUnsetOr = (type: string, value: unknown): boolean => value === undefined || typeof value === type;

function isDrive(value: unknown): value is Drive {
  if (!isRecord(value)) return false;
  const { name, type, path, options = {} } = value;
  return (
    [name, type, path].every((field) => isUnsetOr('string', field)) &&
    isRecord(options) &&
    Number.isInteger(options.sizeGb ?? 0) &&
    isUnsetOr('boolean', options.sparse)
  );
}

/** The CRD cannot check a field that has two shapes. */
export function checkDrives({ name = '', diskDrives }: SetSpec): Drives {
  if (diskDrives === undefined || isDrive(diskDrives) || (isList(diskDrives) && diskDrives.every(isDrive)))
    return diskDrives;
  return refuse(
    `set "${name}": diskDrives must be {name, type, path, options: {sizeGb, sparse}}, or a list of those`,
  );
}
