import {
  choice,
  column,
  defaulted,
  defineResource,
  flag,
  integer,
  map,
  object,
  type ObjectOf,
  optional,
  optionals,
  sameValue,
  type Static,
  text,
  textList,
  textMap,
  withDefaults,
} from '@plinth/api-schema';
import { countColumn, GROUP, provisioning, provisioningColumns, reported } from '../common';
import { CLIENT_NETWORKS, clientAccess, hostMap, passwordSecret } from './hosts';
import { diskNamesFit, rootDiskRules, virtualMachine } from './virtual-machine';

const role = object(
  '',
  {
    roleCount: integer('How many VMs to keep.', { minimum: 0 }),
    isTripleoRole: optional(defaulted(true, flag('Whether TripleO deploys onto the VMs.'))),
    ...virtualMachine,
  },
  { rules: [...rootDiskRules, diskNamesFit('roleCount')] },
);

/** `ControlPlane.withDefaults` does not reach into maps. */
export const roleWithDefaults = (fields: Static<typeof role>) => withDefaults(role, fields);

const OLD_ROLES = 'oldSelf.spec.virtualMachineRoles';

export const ControlPlane = defineResource({
  group: GROUP,
  kind: 'OpenStackControlPlane',
  plural: 'openstackcontrolplanes',
  shortNames: ['osctlplane', 'osctlplanes'],
  versions: ['v1beta1', 'v1beta2'],
  description: "A cloud's virtual control plane: its roles, virtual IPs, passwords and client.",
  spec: object('', {
    virtualMachineRoles: map('The roles that run as VMs.', role, {
      maxProperties: 32,
      rules: [
        {
          rule: 'self.all(a, self.exists_one(b, self[a].roleName.lowerAscii() == self[b].roleName.lowerAscii()))',
          message: 'role names must differ, ignoring case',
        },
      ],
    }),
    openStackRelease: optional(
      choice('The OpenStack release.', ['train', 'wallaby', '16.2', '17.0', '17.1']),
    ),
    additionalServiceVIPs: optional(
      textMap(
        'The subnet of each service with a virtual IP of its own. From release 17, absent means Redis and OVNDBs on `internal_api`.',
      ),
    ),
    openStackClientImageURL: optional(text('The image of the client pod.')),
    openStackClientStorageClass: optional(text("The storage class of the client's volumes.")),
    openStackClientNetworks: optional(defaulted(CLIENT_NETWORKS, textList('The subnets of the client pod.'))),
    passwordSecret,
    enableFencing: optional(flag('Stored for other controllers.')),
    domainName: optional(
      text('The DNS domain of the hosts.', {
        maxLength: 253,
        rules: [
          {
            rule: "self == '' || self.matches('^[^.]+([.][^.]+)+[.]?$')",
            message: 'domainName needs two or more labels',
          },
        ],
      }),
    ),
    ...clientAccess,
  }),
  status: optionals('', {
    vipStatus: hostMap('The virtual IPs, by hostname.'),
    ospVersion: text('The release in effect.'),
    provisioningStatus: optionals('How far the control plane has come.', {
      ...provisioning,
      desiredCount: integer('How many roles there are.'),
      readyCount: integer('How many of them are ready.'),
      clientReady: flag('The client pod is running.'),
    }),
    ...reported,
  }),
  rules: [
    {
      // One that another CRD has dropped leaves the control plane in error, and may be put back.
      rule: `${sameValue("self.spec.?domainName.orValue('')", "oldSelf.spec.?domainName.orValue('')")} || (!has(oldSelf.spec.domainName) && oldSelf.?status.provisioningStatus.state.orValue('') == 'Error')`,
      message: 'domainName cannot be changed',
      fieldPath: '.spec.domainName',
    },
    {
      // In any other state, the new name may be the correction of a typo.
      rule: `!has(oldSelf.status) || !has(oldSelf.status.provisioningStatus) || !has(oldSelf.status.provisioningStatus.state) || !(oldSelf.status.provisioningStatus.state in ['Provisioning', 'Provisioned']) || self.spec.virtualMachineRoles.all(key, !(key in ${OLD_ROLES}) || ${OLD_ROLES}[key].roleCount == 0 || ${OLD_ROLES}[key].roleName.lowerAscii() == self.spec.virtualMachineRoles[key].roleName.lowerAscii())`,
      message:
        'the roleName of a role that has VMs cannot be changed; add another role, and then remove this one',
      fieldPath: '.spec.virtualMachineRoles',
    },
  ],
  columns: [
    countColumn('VMSets Desired', 'desiredCount'),
    countColumn('VMSets Ready', 'readyCount'),
    column('Client Ready', '.status.provisioningStatus.clientReady', 'boolean'),
    ...provisioningColumns,
  ],
});

export type ControlPlane = ObjectOf<typeof ControlPlane>;

export const DEFAULT_SERVICE_VIPS: Readonly<Record<string, string>> = {
  Redis: 'internal_api',
  OVNDBs: 'internal_api',
};

/** The subnet of each service that has a virtual IP of its own. */
export function serviceVips({ spec, status }: ControlPlane): Readonly<Record<string, string>> {
  const release = spec.openStackRelease ?? status?.ospVersion ?? '';
  const hasDefaults = release === 'wallaby' || release.startsWith('17.');
  return spec.additionalServiceVIPs ?? (hasDefaults ? DEFAULT_SERVICE_VIPS : {});
}
