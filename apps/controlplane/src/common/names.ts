import { GROUP } from '@plinth/api-director';

// The originals' names. Objects that they left carry these, so none may change.

/** The values of the `controller` label. */
export const CONTROLLERS = {
  controlPlane: 'osp-controlplane',
  vmSet: 'osp-vmset',
  client: 'osp-openstackclient',
  baremetalSet: 'osp-baremetalset',
  provisionServer: 'osp-provisionserver',
} as const;

export const FINALIZERS = {
  vmSet: `openstackvmsets.${GROUP}/virtualmachine`,
  baremetalSet: `baremetalset.${GROUP}`,
} as const;

export const SSH_SECRET = 'osp-controlplane-ssh-keys';
export const PASSWORDS_SECRET = 'tripleo-passwords';

/** Marks a VirtualMachine or a BareMetalHost to go at the next scale-down. */
export const DELETE_MARK = `${GROUP}/delete-host`;

/** For Secrets that hold nothing secret, and that support bundles may collect. */
export const MUST_GATHER = { [`${GROUP}/must-gather-secret`]: 'yes' };

export const UNASSIGNED = 'unassigned';

/** The original's current CRDs lack these fields of its v1.2.x, for a Client and a ControlPlane. */
export const ADDED_CLIENT_FIELDS = ['domainName', 'dnsServers', 'dnsSearchDomains', 'gitSecret'];
