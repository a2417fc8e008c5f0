import type { Labels, Secret } from '@plinth/api-kubernetes';
import { inheritance } from '@plinth/runtime';
import type { MachineRecord } from './record';

/** The keys of a machine are recorded when it is given our cloud-init data. */
export const isInherited = (record: MachineRecord): boolean => record.sshKeys === undefined;

/** The data and annotations of a cloud-init Secret that these machines read. */
export function cloudInitOf(data: Labels, live: Secret | undefined, records: readonly MachineRecord[]) {
  const { stays, annotations } = inheritance(live, data, records.length > 0 && records.every(isInherited));
  return { annotations, data: (stays ? live?.data : undefined) ?? data };
}
