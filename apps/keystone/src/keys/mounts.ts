import type { Pod } from '@plinth/api-kubernetes';
import { joinMounts, mounted, type Mounts, SECRET_MODE } from '@plinth/openstack';
import { NAMES } from '../api/profile';
import { CREDENTIAL_SLOTS } from './credentials';
import { fernetKey } from './ring';

export const FERNET_FOLDER = '/etc/keystone/fernet-keys';
export const CREDENTIAL_FOLDER = '/etc/keystone/credential-keys';

/** Says which keys a mount holds, without being secret. Keystone ignores files whose names are not numbers. */
export const REVISION = { key: 'Revision', file: `${FERNET_FOLDER}/revision`, path: '/.plinth/key-revision' };

export const CREDENTIAL_REVISION = {
  key: 'CredentialRevision',
  file: `${CREDENTIAL_FOLDER}/revision`,
  path: '/.plinth/credential-revision',
};

const VOLUME = 'fernet-keys';
const SLOTS_AT_A_TIME = 16;

/**
 * Keys are mounted live, with optional slots for more than there are, so a running pod follows a change as one atomic
 * step. The first is required: if the Secret is lost, the kubelet then leaves the last keys in place.
 */
function keyFolder(name: string, mountPath: string, slots: readonly string[], revision: string): Mounts {
  const items = slots.map((key, index) => ({ key, path: String(index) }));
  const optional = [...items.slice(1), { key: revision, path: 'revision' }];
  const sources = [
    { secret: { name: NAMES.keys, items: items.slice(0, 1) } },
    { secret: { name: NAMES.keys, optional: true, items: optional } },
  ];
  return mounted({ name, projected: { defaultMode: SECRET_MODE, sources } }, { mountPath });
}

export function keyMounts(keyCount: number): Mounts {
  const length = Math.ceil(keyCount / SLOTS_AT_A_TIME) * SLOTS_AT_A_TIME;
  const slots = Array.from({ length }, (_, index) => fernetKey(index));
  return joinMounts(
    keyFolder(VOLUME, FERNET_FOLDER, slots, REVISION.key),
    keyFolder('credential-keys', CREDENTIAL_FOLDER, CREDENTIAL_SLOTS, CREDENTIAL_REVISION.key),
  );
}

/** Whether a pod would follow a change in the number of keys, up to `keyCount`. One that the original made would not. */
export function hasSlotsFor({ spec }: Pod, keyCount: number): boolean {
  const sources = spec?.volumes?.find(({ name }) => name === VOLUME)?.projected?.sources ?? [];
  return sources.some(
    ({ secret }) => secret?.optional && secret.items?.some(({ key }) => key === fernetKey(keyCount - 1)),
  );
}
