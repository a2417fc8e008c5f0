import type { Pod } from '@plinth/api-kubernetes';
import { joinMounts, mounted, type Mounts, SECRET_MODE, secretVolume } from '@plinth/openstack';
import { NAMES } from '../api/profile';
import { CREDENTIAL_KEYS, fernetKey } from './ring';

export const FERNET_FOLDER = '/etc/keystone/fernet-keys';
export const CREDENTIAL_FOLDER = '/etc/keystone/credential-keys';

/** Says which keys a mount holds, without being secret. Keystone ignores files whose names are not numbers. */
export const REVISION = { key: 'Revision', file: `${FERNET_FOLDER}/revision`, path: '/.plinth/key-revision' };

const VOLUME = 'fernet-keys';
const SLOTS_AT_A_TIME = 16;

/**
 * The keys are mounted live, with optional slots for more than there are, so a running pod follows a rotation or a
 * resize as one atomic change. Key 0 is required: if the Secret is lost, the kubelet leaves the last keys in place.
 */
export function keyMounts(keyCount: number): Mounts {
  const slots = Math.ceil(keyCount / SLOTS_AT_A_TIME) * SLOTS_AT_A_TIME;
  const items = Array.from({ length: slots }, (_, index) => ({ key: fernetKey(index), path: String(index) }));
  const sources = [
    { secret: { name: NAMES.keys, items: items.slice(0, 1) } },
    {
      secret: {
        name: NAMES.keys,
        optional: true,
        items: [...items.slice(1), { key: REVISION.key, path: 'revision' }],
      },
    },
  ];
  const credentials = CREDENTIAL_KEYS.map((key, index) => ({ key, path: String(index) }));
  return joinMounts(
    mounted({ name: VOLUME, projected: { defaultMode: SECRET_MODE, sources } }, { mountPath: FERNET_FOLDER }),
    mounted(secretVolume('credential-keys', NAMES.keys, credentials), { mountPath: CREDENTIAL_FOLDER }),
  );
}

/** Whether a pod would follow a change in the number of keys, up to `keyCount`. One that the original made would not. */
export function hasSlotsFor({ spec }: Pod, keyCount: number): boolean {
  const sources = spec?.volumes?.find(({ name }) => name === VOLUME)?.projected?.sources ?? [];
  return sources.some(
    ({ secret }) => secret?.optional && secret.items?.some(({ key }) => key === fernetKey(keyCount - 1)),
  );
}
