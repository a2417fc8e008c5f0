import { isList, isRecord } from '@plinth/api-kubernetes';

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
export const isDrives = (value: unknown): value is Drives =>
  value === undefined || isDrive(value) || (isList(value) && value.every(isDrive));
