import { defineKind, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { GROUP } from './common';

/** Another controller's kind: only its state is read. */
export interface BackupRequest extends KubeObject {
  status?: { currentState?: string };
}

export const BackupRequest = defineKind<BackupRequest>({
  group: GROUP,
  version: 'v1beta1',
  kind: 'OpenStackBackupRequest',
  plural: 'openstackbackuprequests',
  namespaced: true,
});

/** Why an object must stand still, if it must. While a backup quiesces, objects that are not ready may finish. */
export function backupPause(requests: readonly BackupRequest[], isReady: boolean): string | undefined {
  const pausing = ['Saving', 'Loading', ...(isReady ? ['Quiescing'] : [])];
  const request = requests.find(({ status }) => pausing.includes(status?.currentState ?? ''));
  return request && `${nameOf(request)} is ${request.status?.currentState ?? ''}`;
}
