import { isRecord, own } from '@plinth/api-kubernetes';
import type { CoreControlPlane } from '@plinth/api-placement';
import type { Section } from '@plinth/openstack';
import { PLACEMENT } from '../api/profile';

export const sectionOf = (plane: CoreControlPlane): Section => ({
  profile: PLACEMENT,
  plane,
  spec: plane.spec.placement,
});

/** The original's, on both `core` kinds. Nobody else would ever remove them. */
export const INHERITED_FINALIZERS = {
  name: 'openstack.org/openstackcontrolplane',
  aliases: ['openstack.org/openstackversion'],
  inherited: true,
};

const NOT_SERVICES = [
  'applicationCredential',
  'messagingBus',
  'nodeSelector',
  'notificationsBus',
  'placement',
  'tls',
  'topologyRef',
];
const OFF_UNLESS_ENABLED = [
  'designate',
  'heat',
  'horizon',
  'ironic',
  'manila',
  'octavia',
  'redis',
  'watcher',
];

/** The other services that the spec enables. */
export const unmanagedSections = ({ spec }: CoreControlPlane): string[] =>
  Object.entries(spec)
    .filter(
      ([name, section]) =>
        isRecord(section) &&
        !NOT_SERVICES.includes(name) &&
        (own(section, 'enabled') ?? !OFF_UNLESS_ENABLED.includes(name)),
    )
    .map(([name]) => name)
    .sort();
