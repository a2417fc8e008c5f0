import { backupPause, BackupRequest, isInState, type Reporting, type States } from '@plinth/api-director';
import { isTerminating, type KubeObject, Namespace } from '@plinth/api-kubernetes';
import type { Reader } from '@plinth/runtime';

/** Why a backup in the object's namespace pauses it, if one does. */
export async function readBackupPause(
  object: Reporting,
  states: States,
  read: Reader,
): Promise<string | undefined> {
  const requests = await read.list(BackupRequest, { namespace: object.metadata.namespace });
  return backupPause(requests, isInState(object, states.ready));
}

/** Whether `object` goes because its whole namespace does. Nothing may then wait for consumers. */
export async function readNamespaceDeletion(object: KubeObject, read: Reader): Promise<boolean> {
  if (!isTerminating(object)) return false;
  const namespace = await read.get(Namespace, { name: object.metadata.namespace ?? '' });
  return !namespace || isTerminating(namespace);
}
